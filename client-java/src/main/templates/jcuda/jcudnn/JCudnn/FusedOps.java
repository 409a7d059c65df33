package jcuda.jcudnn;

import io.gpuwire.internal.HostWords;
import io.gpuwire.internal.Packs;
import io.gpuwire.internal.Result;
import java.util.function.IntFunction;
import jcuda.Pointer;

class FusedOps {
  /** Stores an int, or a copy of the descriptor in {@code Pointer.to(descriptor)}. */
  public static int cudnnSetFusedOpsConstParamPackAttribute(
      cudnnFusedOpsConstParamPack constPack, int paramLabel, Pointer param) {
    String function = "cudnnSetFusedOpsConstParamPackAttribute";
    return Packs.call(
        API,
        function,
        packs -> {
          FusedParam p = FusedParam.of(paramLabel, param);
          long value =
              p.isNumber() && !HostWords.isNull(param)
                  ? HostWords.read(param, "param", Integer.BYTES)[0]
                  : 0;
          return setFusedConstAttribute(
              function,
              constPack,
              paramLabel,
              p.tensor(),
              p.filter(),
              p.convolution(),
              p.activation(),
              (int) value);
        });
  }

  /** Gives an int, or copies a descriptor into the one in {@code Pointer.to(descriptor)}. */
  public static int cudnnGetFusedOpsConstParamPackAttribute(
      cudnnFusedOpsConstParamPack constPack, int paramLabel, Pointer param, int[] isNULL) {
    String function = "cudnnGetFusedOpsConstParamPackAttribute";
    return Packs.call(
        API,
        function,
        packs -> {
          FusedParam p = FusedParam.of(paramLabel, param);
          int size = p.isNumber() ? Integer.BYTES : 0;
          HostWords.requireRoom(param, "param", size);
          int[] value = {0};
          IntFunction<Result> get =
              dataType ->
                  getFusedConstAttribute(
                      function,
                      constPack,
                      paramLabel,
                      p.tensor(),
                      p.filter(),
                      p.convolution(),
                      p.activation(),
                      dataType,
                      value,
                      isNULL);
          Result result = get.apply(-1);
          if (!result.succeeded()) {
            return result;
          }
          HostWords.write(param, "param", value[0], size);
          return (p.tensor() != null || p.filter() != null) && isNULL[0] == 0
              ? get.apply(value[0])
              : result;
        });
  }

  /** Destroys a pack of pointers and numbers. */
  public static int cudnnDestroyFusedOpsVariantParamPack(cudnnFusedOpsVariantParamPack varPack) {
    return API.report(
        Packs.forget(
            varPack, destroyFusedVariantPack("cudnnDestroyFusedOpsVariantParamPack", varPack)));
  }

  /** Stores a device pointer, or the long or the double that {@code ptr} points to. */
  public static int cudnnSetFusedOpsVariantParamPackAttribute(
      cudnnFusedOpsVariantParamPack varPack, int paramLabel, Pointer ptr) {
    String function = "cudnnSetFusedOpsVariantParamPackAttribute";
    return Packs.call(
        API,
        function,
        packs -> {
          boolean isAddress =
              paramLabel >= 0 && paramLabel <= cudnnFusedOpsVariantParamLabel.CUDNN_PTR_BN_DBIAS;
          boolean isNumber =
              paramLabel
                      >= cudnnFusedOpsVariantParamLabel.CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES
                  && paramLabel <= cudnnFusedOpsVariantParamLabel.CUDNN_SCALAR_DOUBLE_BN_EPSILON;
          boolean isFactor =
              paramLabel == cudnnFusedOpsVariantParamLabel.CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR;
          Pointer address = HostWords.with(new Pointer(), isAddress ? packs.deviceAddress(ptr) : 0);
          // A null would switch a step off. A workspace of no bytes may be anywhere.
          if (isAddress
              && HostWords.isNull(address)
              && !HostWords.isNull(ptr)
              && paramLabel != cudnnFusedOpsVariantParamLabel.CUDNN_PTR_WORKSPACE) {
            return packs.refuse("ptr is in no memory that the device can use");
          }
          long bits =
              isNumber && !HostWords.isNull(ptr) ? HostWords.read(ptr, "ptr", Long.BYTES)[0] : 0;
          Result result =
              setFusedVariantAttribute(
                  function, varPack, paramLabel, address, isFactor ? 0 : bits, isFactor ? bits : 0);
          if (result.succeeded() && isAddress) {
            Packs.toChange(varPack).labelled.put(paramLabel, address);
          }
          return result;
        });
  }

  /** Gives a long or a double in an array, or a device pointer in {@code Pointer.to(pointer)}. */
  public static int cudnnGetFusedOpsVariantParamPackAttribute(
      cudnnFusedOpsVariantParamPack varPack, int paramLabel, Pointer ptr) {
    String function = "cudnnGetFusedOpsVariantParamPackAttribute";
    return Packs.call(
        API,
        function,
        packs -> {
          HostWords.requireRoom(ptr, "ptr", Long.BYTES);
          long[] value = {0};
          Result result = getFusedVariantAttribute(function, varPack, paramLabel, value);
          HostWords.write(ptr, "ptr", value[0], result.succeeded() ? Long.BYTES : 0);
          return result;
        });
  }

  /** Runs a plan on the memory of a pack. */
  public static int cudnnFusedOpsExecute(
      cudnnHandle handle, cudnnFusedOpsPlan plan, cudnnFusedOpsVariantParamPack varPack) {
    String function = "cudnnFusedOpsExecute";
    return Packs.call(
        API,
        function,
        packs -> {
          Pointer operand = new Pointer();
          Result result = packs.makeCoherent(Packs.find(varPack).labelled.values(), operand);
          return result.succeeded()
              ? fusedOpsExecute(function, handle, plan, varPack, operand)
              : result;
        });
  }
}
