package jcuda.jcudnn;

import io.gpuwire.internal.Names;
import jcuda.runtime.cudaStream_t;

/** The circumstances of an entry in cuDNN's log. The process and the thread are the caller's. */
public class cudnnDebug {
  public int cudnn_version;
  public int cudnnStatus;
  public int time_sec;
  public int time_usec;
  public int time_delta;
  public cudnnHandle handle;
  public cudaStream_t stream;
  public long pid;
  public long tid;
  public int cudaDeviceId;
  public int[] reserved = new int[15];

  public cudnnDebug() {}

  public cudnnDebug(
      int cudnn_version,
      int cudnnStatus,
      int time_sec,
      int time_usec,
      int time_delta,
      cudnnHandle handle,
      cudaStream_t stream,
      long pid,
      long tid,
      int cudaDeviceId,
      int[] reserved) {
    this.cudnn_version = cudnn_version;
    this.cudnnStatus = cudnnStatus;
    this.time_sec = time_sec;
    this.time_usec = time_usec;
    this.time_delta = time_delta;
    this.handle = handle;
    this.stream = stream;
    this.pid = pid;
    this.tid = tid;
    this.cudaDeviceId = cudaDeviceId;
    this.reserved = reserved;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
