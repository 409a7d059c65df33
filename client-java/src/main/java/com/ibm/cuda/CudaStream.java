package com.ibm.cuda;

import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;

/**
 * A queue of a device's work. Any use after {@link #close} throws {@link IllegalStateException}.
 */
public final class CudaStream implements AutoCloseable {
  public static final int FLAG_DEFAULT = 0;
  public static final int FLAG_NON_BLOCKING = 1;

  final CudaDevice device;
  private final cudaStream_t stream = new cudaStream_t();
  private final AtomicBoolean open = new AtomicBoolean(true);

  public CudaStream(CudaDevice device) throws CudaException {
    this(device, FLAG_DEFAULT, 0);
  }

  public CudaStream(CudaDevice device, int flags, int priority) throws CudaException {
    this.device = device;
    device.run(() -> JCuda.cudaStreamCreateWithPriority(stream, flags, priority));
  }

  /**
   * Runs a callback on a thread of the client's when the stream gets here. It may make no CUDA
   * call.
   */
  public void addCallback(Runnable callback) throws CudaException {
    device.addCallback(handle(), callback);
  }

  public int getFlags() throws CudaException {
    return device.ask(flags -> JCuda.cudaStreamGetFlags(handle(), flags));
  }

  public int getPriority() throws CudaException {
    return device.ask(priority -> JCuda.cudaStreamGetPriority(handle(), priority));
  }

  /**
   * Gives {@link CudaError#Success} if all its work is done, {@link CudaError#NotReady}, or a
   * failure.
   */
  public int query() {
    return device.code(() -> JCuda.cudaStreamQuery(handle()));
  }

  public void synchronize() throws CudaException {
    device.run(() -> JCuda.cudaStreamSynchronize(handle()));
  }

  /** Makes its later work wait for an event. */
  public void waitFor(CudaEvent event) throws CudaException {
    device.run(() -> JCuda.cudaStreamWaitEvent(handle(), event.handle(), 0));
  }

  @Override
  public void close() throws CudaException {
    if (open.getAndSet(false)) {
      device.run(() -> JCuda.cudaStreamDestroy(stream));
    }
  }

  cudaStream_t handle() {
    return Calls.ifOpen(open, stream);
  }
}
