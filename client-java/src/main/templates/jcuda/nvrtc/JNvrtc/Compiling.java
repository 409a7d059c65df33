package jcuda.nvrtc;

import io.gpuwire.internal.Library;
import io.gpuwire.internal.Names;
import io.gpuwire.internal.Result;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import jcuda.PointerAccess;

class Compiling {
  /** Gives a status's name. */
  public static String nvrtcGetErrorString(int result) {
    return Names.ofConstant(nvrtcResult.class, result, "NVRTC_ERROR unknown");
  }

  /** Gives the compute capabilities for which NVRTC compiles, as in 90 for 9.0. */
  public static int nvrtcGetSupportedArchs(int[] supportedArchs) {
    Library.requireParameter(supportedArchs, "supportedArchs", "nvrtcGetSupportedArchs");
    int[] count = new int[1];
    int status = nvrtcGetNumSupportedArchs(count);
    return status != 0
        ? status
        : API.report(getSupportedArchs("nvrtcGetSupportedArchs", supportedArchs, count[0]));
  }

  /** Creates a program. {@code name} may be null, and so may the arrays if there are no headers. */
  public static int nvrtcCreateProgram(
      nvrtcProgram prog,
      String src,
      String name,
      int numHeaders,
      String[] headers,
      String[] includeNames) {
    String function = "nvrtcCreateProgram";
    Library.requireParameter(prog, "prog", function);
    Library.requireParameter(src, "src", function);
    nvrtcProgram created = new nvrtcProgram();
    Programs calls = new Programs(function, created);
    if (!hasTexts(headers, numHeaders) || !hasTexts(includeNames, numHeaders)) {
      return API.report(calls.invalid("there are not " + numHeaders + " headers and names"));
    }
    Result result = createProgram(function, created, name);
    if (!result.succeeded()) {
      return API.report(result);
    }
    result = calls.send(Programs.SOURCE, "", src.getBytes(StandardCharsets.UTF_8));
    for (int i = 0; result.succeeded() && i < numHeaders; i++) {
      result =
          calls.send(Programs.HEADER, includeNames[i], headers[i].getBytes(StandardCharsets.UTF_8));
    }
    if (result.succeeded()) {
      PointerAccess.setAddress(prog, PointerAccess.address(created));
      prog.name = name == null ? "" : name;
    } else {
      destroyProgram(function, created);
    }
    return API.report(result);
  }

  /** Destroys a program, and makes {@code prog} null. */
  public static int nvrtcDestroyProgram(nvrtcProgram prog) {
    Result result = destroyProgram("nvrtcDestroyProgram", prog);
    if (result.succeeded()) {
      PointerAccess.setAddress(prog, 0);
    }
    return API.report(result);
  }

  /** Compiles a program on the server. Its headers and the -I folders are the client's. */
  public static int nvrtcCompileProgram(nvrtcProgram prog, int numOptions, String[] options) {
    String function = "nvrtcCompileProgram";
    Library.requireParameter(prog, "prog", function);
    if (!hasTexts(options, numOptions)) {
      int status =
          numOptions < 0
              ? nvrtcResult.NVRTC_ERROR_INVALID_INPUT
              : nvrtcResult.NVRTC_ERROR_INVALID_OPTION;
      return API.report(
          Result.failure(function, status, "there are not " + numOptions + " options"));
    }
    List<String> list = numOptions == 0 ? List.of() : Arrays.asList(options).subList(0, numOptions);
    return API.report(new Programs(function, prog).compile(list));
  }

  /** Notes a kernel or a variable whose lowered name will be asked for. */
  public static int nvrtcAddNameExpression(nvrtcProgram prog, String name_expression) {
    return API.report(addNameExpression("nvrtcAddNameExpression", prog, name_expression));
  }

  /** Gives the symbol that a noted expression has in the compiled code. */
  public static int nvrtcGetLoweredName(
      nvrtcProgram prog, String name_expression, String[] lowered_name) {
    String function = "nvrtcGetLoweredName";
    Library.requireParameter(lowered_name, "lowered_name", function);
    if (lowered_name.length == 0) {
      return API.report(new Programs(function, prog).invalid("lowered_name has no element"));
    }
    Result result = getLoweredName(function, prog, name_expression);
    if (result.succeeded()) {
      lowered_name[0] = result.returned().asString();
    }
    return API.report(result);
  }

  private static boolean hasTexts(String[] texts, int count) {
    return count == 0
        || (count > 0
            && texts != null
            && texts.length >= count
            && !Arrays.asList(texts).subList(0, count).contains(null));
  }
}
