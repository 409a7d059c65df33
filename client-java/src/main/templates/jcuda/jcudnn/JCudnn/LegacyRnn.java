package jcuda.jcudnn;

import io.gpuwire.internal.Result;
import java.util.function.IntFunction;
import jcuda.Pointer;

class LegacyRnn {
  /** JCuda 11's form. cuDNN 9 takes the lengths from the data descriptor. */
  public static int cudnnRNNForward(
      cudnnHandle handle,
      cudnnRNNDescriptor rnnDesc,
      int fwdMode,
      int[] devSeqLengths,
      cudnnRNNDataDescriptor xDesc,
      Pointer x,
      cudnnRNNDataDescriptor yDesc,
      Pointer y,
      cudnnTensorDescriptor hDesc,
      Pointer hx,
      Pointer hy,
      cudnnTensorDescriptor cDesc,
      Pointer cx,
      Pointer cy,
      long weightSpaceSize,
      Pointer weightSpace,
      long workSpaceSize,
      Pointer workSpace,
      long reserveSpaceSize,
      Pointer reserveSpace) {
    return cudnnRNNForward(
        handle,
        rnnDesc,
        fwdMode,
        (Pointer) null,
        xDesc,
        x,
        yDesc,
        y,
        hDesc,
        hx,
        hy,
        cDesc,
        cx,
        cy,
        weightSpaceSize,
        weightSpace,
        workSpaceSize,
        workSpace,
        reserveSpaceSize,
        reserveSpace);
  }

  /** JCuda 11's form. cuDNN 9 takes the lengths from the data descriptor. */
  public static int cudnnRNNBackwardData_v8(
      cudnnHandle handle,
      cudnnRNNDescriptor rnnDesc,
      int[] devSeqLengths,
      cudnnRNNDataDescriptor yDesc,
      Pointer y,
      Pointer dy,
      cudnnRNNDataDescriptor xDesc,
      Pointer dx,
      cudnnTensorDescriptor hDesc,
      Pointer hx,
      Pointer dhy,
      Pointer dhx,
      cudnnTensorDescriptor cDesc,
      Pointer cx,
      Pointer dcy,
      Pointer dcx,
      long weightSpaceSize,
      Pointer weightSpace,
      long workSpaceSize,
      Pointer workSpace,
      long reserveSpaceSize,
      Pointer reserveSpace) {
    return cudnnRNNBackwardData_v8(
        handle,
        rnnDesc,
        (Pointer) null,
        yDesc,
        y,
        dy,
        xDesc,
        dx,
        hDesc,
        hx,
        dhy,
        dhx,
        cDesc,
        cx,
        dcy,
        dcx,
        weightSpaceSize,
        weightSpace,
        workSpaceSize,
        workSpace,
        reserveSpaceSize,
        reserveSpace);
  }

  /** JCuda 11's form. cuDNN 9 takes the lengths from the data descriptor. */
  public static int cudnnRNNBackwardWeights_v8(
      cudnnHandle handle,
      cudnnRNNDescriptor rnnDesc,
      int addGrad,
      int[] devSeqLengths,
      cudnnRNNDataDescriptor xDesc,
      Pointer x,
      cudnnTensorDescriptor hDesc,
      Pointer hx,
      cudnnRNNDataDescriptor yDesc,
      Pointer y,
      long weightSpaceSize,
      Pointer dweightSpace,
      long workSpaceSize,
      Pointer workSpace,
      long reserveSpaceSize,
      Pointer reserveSpace) {
    return cudnnRNNBackwardWeights_v8(
        handle,
        rnnDesc,
        addGrad,
        (Pointer) null,
        xDesc,
        x,
        hDesc,
        hx,
        yDesc,
        y,
        weightSpaceSize,
        dweightSpace,
        workSpaceSize,
        workSpace,
        reserveSpaceSize,
        reserveSpace);
  }

  /** Creates performance objects, and fills in the array's null elements. */
  public static int cudnnCreateAlgorithmPerformance(
      cudnnAlgorithmPerformance[] algoPerf, int numberToCreate) {
    String function = "cudnnCreateAlgorithmPerformance";
    return forEachPerformance(
        function,
        algoPerf,
        numberToCreate,
        i -> {
          if (algoPerf[i] == null) {
            algoPerf[i] = new cudnnAlgorithmPerformance();
          }
          return createPerformance(function, algoPerf[i]);
        });
  }

  /** Destroys performance objects. */
  public static int cudnnDestroyAlgorithmPerformance(
      cudnnAlgorithmPerformance[] algoPerf, int numberToDestroy) {
    String function = "cudnnDestroyAlgorithmPerformance";
    return forEachPerformance(
        function, algoPerf, numberToDestroy, i -> destroyPerformance(function, algoPerf[i]));
  }

  private static int forEachPerformance(
      String function, cudnnAlgorithmPerformance[] array, int count, IntFunction<Result> call) {
    Result result =
        array != null && count <= array.length
            ? Result.SUCCESS
            : Result.failure(
                function,
                cudnnStatus.CUDNN_STATUS_BAD_PARAM,
                "algoPerf needs " + count + " elements");
    for (int i = 0; result.succeeded() && i < count; i++) {
      result = call.apply(i);
    }
    return API.report(result);
  }
}
