package jcuda.jcudnn;

import io.gpuwire.internal.Result;
import java.util.function.BiFunction;
import jcuda.Pointer;

class Ctc {
  /** Gives the workspace for labels and lengths that are on the host. */
  public static int cudnnGetCTCLossWorkspaceSize(
      cudnnHandle handle,
      cudnnTensorDescriptor probsDesc,
      cudnnTensorDescriptor gradientsDesc,
      int[] labels,
      int[] labelLengths,
      int[] inputLengths,
      int algo,
      cudnnCTCLossDescriptor ctcLossDesc,
      long[] sizeInBytes) {
    return callWithLabels(
        probsDesc,
        labelLengths,
        (batch, count) ->
            getCtcLossWorkspaceSizeCall(
                "cudnnGetCTCLossWorkspaceSize",
                handle,
                probsDesc,
                gradientsDesc,
                labels,
                labelLengths,
                inputLengths,
                algo,
                ctcLossDesc,
                sizeInBytes,
                batch,
                count));
  }

  /** Gives the costs and gradients for labels and lengths that are on the host. */
  public static int cudnnCTCLoss(
      cudnnHandle handle,
      cudnnTensorDescriptor probsDesc,
      Pointer probs,
      int[] hostLabels,
      int[] hostLabelLengths,
      int[] hostInputLengths,
      Pointer costs,
      cudnnTensorDescriptor gradientsDesc,
      Pointer gradients,
      int algo,
      cudnnCTCLossDescriptor ctcLossDesc,
      Pointer workspace,
      long workSpaceSizeInBytes) {
    return callWithLabels(
        probsDesc,
        hostLabelLengths,
        (batch, count) ->
            ctcLossCall(
                "cudnnCTCLoss",
                handle,
                probsDesc,
                probs,
                hostLabels,
                hostLabelLengths,
                hostInputLengths,
                costs,
                gradientsDesc,
                gradients,
                algo,
                ctcLossDesc,
                workspace,
                workSpaceSizeInBytes,
                batch,
                count));
  }

  /** Makes the call with the batch's size and the sum of the labels' lengths. */
  private static int callWithLabels(
      cudnnTensorDescriptor probabilities, int[] lengths, BiFunction<Integer, Long, Result> call) {
    int[] dims = new int[2];
    int status =
        cudnnGetTensorNdDescriptor(probabilities, 2, new int[1], new int[1], dims, new int[2]);
    if (status != 0) {
      return status;
    }
    long labels = 0;
    // The call refuses an array that is too short.
    for (int i = 0; lengths != null && i < Math.min(dims[1], lengths.length); i++) {
      labels += Math.max(lengths[i], 0);
    }
    return API.report(call.apply(dims[1], labels));
  }
}
