package jcuda.driver;

import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import jcuda.CudaException;
import jcuda.Pointer;

class Modules {
  /** Loads PTX, a cubin or a fatbin from a file of this machine's. */
  public static int cuModuleLoad(CUmodule module, String fname) {
    String function = "cuModuleLoad";
    Library.requireParameter(module, "module", function);
    Library.requireParameter(fname, "fname", function);
    return API.report(
        JitCalls.withFile(
            function,
            fname,
            image -> JitCalls.load(function, module, image, JitSettings.of(null))));
  }

  /** Loads PTX, which needs no final zero, a cubin or a fatbin. */
  public static int cuModuleLoadData(CUmodule module, byte[] image) {
    return loadBytes("cuModuleLoadData", module, image);
  }

  /** Loads PTX. */
  public static int cuModuleLoadData(CUmodule module, String string) {
    Library.requireParameter(string, "string", "cuModuleLoadData");
    return cuModuleLoadData(module, string.getBytes(StandardCharsets.UTF_8));
  }

  /** Loads a fatbin. */
  public static int cuModuleLoadFatBinary(CUmodule module, byte[] fatCubin) {
    return loadBytes("cuModuleLoadFatBinary", module, fatCubin);
  }

  /** Loads the image that starts at {@code p}, with options as C has them. */
  public static int cuModuleLoadDataEx(
      CUmodule phMod, Pointer p, int numOptions, int[] options, Pointer optionValues) {
    String function = "cuModuleLoadDataEx";
    Library.requireParameter(phMod, "phMod", function);
    Library.requireParameter(p, "p", function);
    return API.report(
        JitCalls.attempt(
            function,
            () ->
                JitCalls.load(
                    function,
                    phMod,
                    HostMemory.readRest(p, "p"),
                    JitSettings.of(numOptions, options, optionValues))));
  }

  /** Loads PTX, with options as C has them. */
  public static int cuModuleLoadDataEx(
      CUmodule phMod, String string, int numOptions, int[] options, Pointer optionValues) {
    Library.requireParameter(string, "string", "cuModuleLoadDataEx");
    Pointer image = Pointer.to(string.getBytes(StandardCharsets.UTF_8));
    return cuModuleLoadDataEx(phMod, image, numOptions, options, optionValues);
  }

  /** Loads an image with options. As in JCuda, a failure never throws, so the log can be read. */
  public static int cuModuleLoadDataJIT(CUmodule module, Pointer pointer, JITOptions jitOptions) {
    String function = "cuModuleLoadDataJIT";
    Library.requireParameter(module, "module", function);
    Library.requireParameter(pointer, "pointer", function);
    Result result =
        JitCalls.attempt(
            function,
            () ->
                JitCalls.load(
                    function,
                    module,
                    HostMemory.readRest(pointer, "pointer"),
                    JitSettings.of(jitOptions)));
    try {
      return API.report(result);
    } catch (CudaException e) {
      return result.status();
    }
  }

  /** Gives the address and the size of a module's variable. Either may be null. */
  public static int cuModuleGetGlobal(CUdeviceptr dptr, long[] bytes, CUmodule hmod, String name) {
    String function = "cuModuleGetGlobal";
    if (dptr == null) {
      Library.requireParameter(bytes, "bytes", function);
    }
    return API.report(
        moduleGetGlobal(
            function,
            dptr == null ? new CUdeviceptr() : dptr,
            bytes == null ? new long[1] : bytes,
            hmod,
            name));
  }

  /** Creates a linker, whose later calls update the options and write to their logs. */
  public static int cuLinkCreate(JITOptions jitOptions, CUlinkState stateOut) {
    String function = "cuLinkCreate";
    Library.requireParameter(stateOut, "stateOut", function);
    return API.report(
        JitCalls.attempt(
            function, () -> JitCalls.createLinker(function, stateOut, JitSettings.of(jitOptions))));
  }

  /** Gives a linker an input. */
  public static int cuLinkAddData(
      CUlinkState state, int type, Pointer data, long size, String name, JITOptions jitOptions) {
    String function = "cuLinkAddData";
    Library.requireParameter(state, "state", function);
    Library.requireParameter(data, "data", function);
    return API.report(
        JitCalls.attempt(
            function,
            () ->
                JitCalls.add(
                    function,
                    state,
                    type,
                    HostMemory.read(data, "data", size),
                    name,
                    JitSettings.of(jitOptions))));
  }

  /** Gives a linker a file of this machine's. */
  public static int cuLinkAddFile(CUlinkState state, int type, String path, JITOptions jitOptions) {
    String function = "cuLinkAddFile";
    Library.requireParameter(state, "state", function);
    Library.requireParameter(path, "path", function);
    int zeros = type == CUjitInputType.CU_JIT_INPUT_PTX ? 1 : 0;
    return API.report(
        JitCalls.withFile(
            function,
            path,
            image ->
                JitCalls.add(
                    function,
                    state,
                    type,
                    Arrays.copyOf(image, image.length + zeros),
                    path,
                    JitSettings.of(jitOptions))));
  }

  /** Links, and makes {@code cubinOut} point to the result, which outlives the linker. */
  public static int cuLinkComplete(CUlinkState state, Pointer cubinOut, long[] sizeOut) {
    String function = "cuLinkComplete";
    Library.requireParameter(cubinOut, "cubinOut", function);
    return API.report(
        JitCalls.complete(function, state, cubinOut, sizeOut == null ? new long[1] : sizeOut));
  }

  /** Destroys a linker. */
  public static int cuLinkDestroy(CUlinkState state) {
    return API.report(JitCalls.destroyLinker("cuLinkDestroy", state));
  }

  private static int loadBytes(String function, CUmodule module, byte[] image) {
    Library.requireParameter(module, "module", function);
    Library.requireParameter(image, "image", function);
    return API.report(
        JitCalls.attempt(
            function, () -> JitCalls.load(function, module, image, JitSettings.of(null))));
  }
}
