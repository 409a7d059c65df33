package jcuda.jcudnn;

import io.gpuwire.internal.Result;
import java.util.function.IntFunction;
import jcuda.Pointer;

class Attention {
  /** Attends for one time step, or for all if currIdx is negative. */
  public static int cudnnMultiHeadAttnForward(
      cudnnHandle handle,
      cudnnAttnDescriptor attnDesc,
      int currIdx,
      int[] loWinIdx,
      int[] hiWinIdx,
      Pointer devSeqLengthsQO,
      Pointer devSeqLengthsKV,
      cudnnSeqDataDescriptor qDesc,
      Pointer queries,
      Pointer residuals,
      cudnnSeqDataDescriptor kDesc,
      Pointer keys,
      cudnnSeqDataDescriptor vDesc,
      Pointer values,
      cudnnSeqDataDescriptor oDesc,
      Pointer out,
      long weightSizeInBytes,
      Pointer weights,
      long workSpaceSizeInBytes,
      Pointer workSpace,
      long reserveSpaceSizeInBytes,
      Pointer reserveSpace) {
    return attend(
        qDesc,
        currIdx,
        windows ->
            multiHeadAttnForwardCall(
                "cudnnMultiHeadAttnForward",
                handle,
                attnDesc,
                currIdx,
                loWinIdx,
                hiWinIdx,
                devSeqLengthsQO,
                devSeqLengthsKV,
                qDesc,
                queries,
                residuals,
                kDesc,
                keys,
                vDesc,
                values,
                oDesc,
                out,
                weightSizeInBytes,
                weights,
                workSpaceSizeInBytes,
                workSpace,
                reserveSpaceSizeInBytes,
                reserveSpace,
                windows,
                0,
                null,
                0,
                null));
  }

  /** JCuda 11's form, with the lengths in arrays. */
  public static int cudnnMultiHeadAttnForward(
      cudnnHandle handle,
      cudnnAttnDescriptor attnDesc,
      int currIdx,
      int[] loWinIdx,
      int[] hiWinIdx,
      int[] devSeqLengthsQO,
      int[] devSeqLengthsKV,
      cudnnSeqDataDescriptor qDesc,
      Pointer queries,
      Pointer residuals,
      cudnnSeqDataDescriptor kDesc,
      Pointer keys,
      cudnnSeqDataDescriptor vDesc,
      Pointer values,
      cudnnSeqDataDescriptor oDesc,
      Pointer out,
      long weightSizeInBytes,
      Pointer weights,
      long workSpaceSizeInBytes,
      Pointer workSpace,
      long reserveSpaceSizeInBytes,
      Pointer reserveSpace) {
    return attend(
        qDesc,
        currIdx,
        windows ->
            multiHeadAttnForwardCall(
                "cudnnMultiHeadAttnForward",
                handle,
                attnDesc,
                currIdx,
                loWinIdx,
                hiWinIdx,
                null,
                null,
                qDesc,
                queries,
                residuals,
                kDesc,
                keys,
                vDesc,
                values,
                oDesc,
                out,
                weightSizeInBytes,
                weights,
                workSpaceSizeInBytes,
                workSpace,
                reserveSpaceSizeInBytes,
                reserveSpace,
                windows,
                lengthsIn(devSeqLengthsQO),
                devSeqLengthsQO,
                lengthsIn(devSeqLengthsKV),
                devSeqLengthsKV));
  }

  /** Gives the gradients of the queries, keys and values. */
  public static int cudnnMultiHeadAttnBackwardData(
      cudnnHandle handle,
      cudnnAttnDescriptor attnDesc,
      int[] loWinIdx,
      int[] hiWinIdx,
      Pointer devSeqLengthsDQDO,
      Pointer devSeqLengthsDKDV,
      cudnnSeqDataDescriptor doDesc,
      Pointer dout,
      cudnnSeqDataDescriptor dqDesc,
      Pointer dqueries,
      Pointer queries,
      cudnnSeqDataDescriptor dkDesc,
      Pointer dkeys,
      Pointer keys,
      cudnnSeqDataDescriptor dvDesc,
      Pointer dvalues,
      Pointer values,
      long weightSizeInBytes,
      Pointer weights,
      long workSpaceSizeInBytes,
      Pointer workSpace,
      long reserveSpaceSizeInBytes,
      Pointer reserveSpace) {
    return attend(
        dqDesc,
        -1,
        windows ->
            multiHeadAttnBackwardDataCall(
                "cudnnMultiHeadAttnBackwardData",
                handle,
                attnDesc,
                loWinIdx,
                hiWinIdx,
                devSeqLengthsDQDO,
                devSeqLengthsDKDV,
                doDesc,
                dout,
                dqDesc,
                dqueries,
                queries,
                dkDesc,
                dkeys,
                keys,
                dvDesc,
                dvalues,
                values,
                weightSizeInBytes,
                weights,
                workSpaceSizeInBytes,
                workSpace,
                reserveSpaceSizeInBytes,
                reserveSpace,
                windows,
                0,
                null,
                0,
                null));
  }

  /** JCuda 11's form, with the lengths in arrays. */
  public static int cudnnMultiHeadAttnBackwardData(
      cudnnHandle handle,
      cudnnAttnDescriptor attnDesc,
      int[] loWinIdx,
      int[] hiWinIdx,
      int[] devSeqLengthsDQDO,
      int[] devSeqLengthsDKDV,
      cudnnSeqDataDescriptor doDesc,
      Pointer dout,
      cudnnSeqDataDescriptor dqDesc,
      Pointer dqueries,
      Pointer queries,
      cudnnSeqDataDescriptor dkDesc,
      Pointer dkeys,
      Pointer keys,
      cudnnSeqDataDescriptor dvDesc,
      Pointer dvalues,
      Pointer values,
      long weightSizeInBytes,
      Pointer weights,
      long workSpaceSizeInBytes,
      Pointer workSpace,
      long reserveSpaceSizeInBytes,
      Pointer reserveSpace) {
    return attend(
        dqDesc,
        -1,
        windows ->
            multiHeadAttnBackwardDataCall(
                "cudnnMultiHeadAttnBackwardData",
                handle,
                attnDesc,
                loWinIdx,
                hiWinIdx,
                null,
                null,
                doDesc,
                dout,
                dqDesc,
                dqueries,
                queries,
                dkDesc,
                dkeys,
                keys,
                dvDesc,
                dvalues,
                values,
                weightSizeInBytes,
                weights,
                workSpaceSizeInBytes,
                workSpace,
                reserveSpaceSizeInBytes,
                reserveSpace,
                windows,
                lengthsIn(devSeqLengthsDQDO),
                devSeqLengthsDQDO,
                lengthsIn(devSeqLengthsDKDV),
                devSeqLengthsDKDV));
  }

  /** Makes the call with the number of windows that it reads. */
  private static int attend(cudnnSeqDataDescriptor queries, int current, IntFunction<Result> call) {
    int[] steps = new int[1];
    int status =
        cudnnGetSeqDataDescriptor(queries, null, null, 1, steps, null, null, 0, null, null);
    if (status != 0) {
      return status;
    }
    return API.report(call.apply(current < 0 || current >= steps[0] ? steps[0] : current + 1));
  }

  /** At least one, so that a null or empty array is refused. */
  private static int lengthsIn(int[] lengths) {
    return lengths == null ? 1 : Math.max(1, lengths.length);
  }
}
