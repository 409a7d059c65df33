package jcuda.jcudnn;

import io.gpuwire.internal.DnnLog;
import io.gpuwire.internal.Result;

class Diagnostics {
  /**
   * Chooses the severities to log, and where they go: without a callback, to standard error. A mask
   * of zero and no callback switch the log off.
   */
  public static int cudnnSetCallback(int mask, Object udata, cudnnCallback fptr) {
    DnnLog.set(mask, udata, fptr);
    return cudnnStatus.CUDNN_STATUS_SUCCESS;
  }

  /**
   * Gives the log's settings. If {@code udata} is an array that can hold the user's object, it gets
   * that.
   */
  public static int cudnnGetCallback(int[] mask, Object udata, cudnnCallback[] fptr) {
    if (mask == null || mask.length == 0 || fptr == null || fptr.length == 0) {
      return API.report(
          Result.failure(
              "cudnnGetCallback",
              cudnnStatus.CUDNN_STATUS_BAD_PARAM,
              "mask or fptr is null or empty"));
    }
    DnnLog.Target target = DnnLog.get();
    mask[0] = target.mask();
    fptr[0] = target.callback();
    if (udata instanceof Object[] place
        && place.length != 0
        && (target.udata() == null
            || place.getClass().getComponentType().isInstance(target.udata()))) {
      place[0] = target.udata();
    }
    return cudnnStatus.CUDNN_STATUS_SUCCESS;
  }

  /**
   * Asks whether a batch normalisation in the persistent mode has overflowed. The tag is unused.
   */
  public static int cudnnQueryRuntimeError(
      cudnnHandle handle, int[] rstatus, int mode, cudnnRuntimeTag tag) {
    return API.report(dnnQueryRuntimeError("cudnnQueryRuntimeError", handle, rstatus, mode));
  }
}
