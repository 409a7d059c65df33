package com.ibm.cuda;

import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaEvent_t;

/** A point in a stream. Any use after {@link #close} throws {@link IllegalStateException}. */
public final class CudaEvent implements AutoCloseable {
  public static final int FLAG_DEFAULT = 0;
  public static final int FLAG_BLOCKING_SYNC = 1;
  public static final int FLAG_DISABLE_TIMING = 2;
  public static final int FLAG_INTERPROCESS = 4;

  private final CudaDevice device;
  private final cudaEvent_t event = new cudaEvent_t();
  private final AtomicBoolean open = new AtomicBoolean(true);

  public CudaEvent(CudaDevice device) throws CudaException {
    this(device, FLAG_DEFAULT);
  }

  public CudaEvent(CudaDevice device, int flags) throws CudaException {
    this.device = device;
    device.run(() -> JCuda.cudaEventCreateWithFlags(event, flags));
  }

  /** Gives the milliseconds from another event to this one. */
  public float elapsedTimeSince(CudaEvent priorEvent) throws CudaException {
    float[] time = new float[1];
    device.run(() -> JCuda.cudaEventElapsedTime(time, priorEvent.handle(), handle()));
    return time[0];
  }

  /**
   * Gives {@link CudaError#Success} if it has happened, {@link CudaError#NotReady}, or a failure.
   */
  public int query() {
    return device.code(() -> JCuda.cudaEventQuery(handle()));
  }

  /** Puts it into a device's default stream. */
  public void record(CudaDevice device) throws CudaException {
    device.run(() -> JCuda.cudaEventRecord(handle(), null));
  }

  public void record(CudaStream stream) throws CudaException {
    stream.device.run(() -> JCuda.cudaEventRecord(handle(), stream.handle()));
  }

  public void synchronize() throws CudaException {
    device.run(() -> JCuda.cudaEventSynchronize(handle()));
  }

  @Override
  public void close() throws CudaException {
    if (open.getAndSet(false)) {
      device.run(() -> JCuda.cudaEventDestroy(event));
    }
  }

  cudaEvent_t handle() {
    return Calls.ifOpen(open, event);
  }
}
