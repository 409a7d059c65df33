package jcuda.nvrtc;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static jcuda.nvrtc.JNvrtc.nvrtcAddNameExpression;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBIN;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBINSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetErrorString;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIR;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLoweredName;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNVVM;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNVVMSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNumSupportedArchs;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIR;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTXSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLog;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLogSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetSupportedArchs;
import static jcuda.nvrtc.JNvrtc.nvrtcVersion;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_INPUT;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_OPTION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_PROGRAM;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JNvrtc. The C++ tests hold the server's outputs to those of NVIDIA's library. */
class NvrtcTest extends SessionFixture {
  private static final String KERNEL =
      "\ntemplate <class T> __global__ void k(T* p) { *p = VALUE; }";

  private final nvrtcProgram program = new nvrtcProgram();
  private final String[] text = new String[1];
  private final long[] size = new long[1];

  private int compile(String name, String source, String... options) {
    ok(nvrtcCreateProgram(program, source, name, 0, null, null));
    ok(nvrtcAddNameExpression(program, "k<int>"));
    return nvrtcCompileProgram(program, options.length, options);
  }

  private String log() {
    ok(nvrtcGetProgramLog(program, text));
    return text[0];
  }

  private String ptx() {
    ok(nvrtcGetPTXSize(program, size));
    ok(nvrtcGetPTX(program, text));
    assertEquals(size[0] - 1, text[0].length());
    return text[0];
  }

  @Test
  void describesItself() {
    int[] major = new int[1];
    int[] count = new int[1];
    ok(nvrtcVersion(major, new int[1]));
    assertEquals(13, major[0]);
    ok(nvrtcGetNumSupportedArchs(count));
    int[] architectures = new int[count[0]];
    ok(nvrtcGetSupportedArchs(architectures));
    assertTrue(IntStream.of(architectures).anyMatch(architecture -> architecture == 90));
    assertFails(NVRTC_ERROR_INVALID_INPUT, "but needs", nvrtcGetSupportedArchs(new int[1]));
    assertEquals("NVRTC_ERROR_COMPILATION", nvrtcGetErrorString(NVRTC_ERROR_COMPILATION));
    assertEquals("NVRTC_ERROR unknown", nvrtcGetErrorString(30));
  }

  @Test
  void compilesWithHeadersAndLowersNames() {
    String[] headers = {"#define VALUE 4242", null};
    ok(
        nvrtcCreateProgram(
            program, "#include <v.h>" + KERNEL, null, 1, headers, new String[] {"v.h"}));
    ok(nvrtcAddNameExpression(program, "k<int>"));
    ok(nvrtcCompileProgram(program, 1, new String[] {"-arch=sm_90", "-unread"}));
    assertContains("4242", ptx());
    assertEquals("", log());
    ok(nvrtcGetLoweredName(program, "k<int>", text));
    assertEquals("_Z1kIiEvPT_", text[0]);
    assertEquals(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID, nvrtcGetLoweredName(program, "k", text));
    ok(nvrtcGetCUBINSize(program, size));
    byte[] cubin = new byte[(int) size[0]];
    ok(nvrtcGetCUBIN(program, cubin));
    assertEquals("ELF", new String(cubin, 1, 3, StandardCharsets.US_ASCII));
    assertFails(
        NVRTC_ERROR_INVALID_INPUT, "but needs", nvrtcGetCUBIN(program, new byte[cubin.length - 1]));
    ok(nvrtcDestroyProgram(program));
    assertEquals(NVRTC_ERROR_INVALID_PROGRAM, nvrtcGetPTX(program, text));
    assertEquals(NVRTC_ERROR_INVALID_PROGRAM, nvrtcDestroyProgram(program));
  }

  @Test
  void givesIntermediateCode() {
    ok(compile("k.cu", KERNEL, "-DVALUE=1", "-dlto"));
    ok(nvrtcGetLTOIRSize(program, size));
    byte[] code = new byte[(int) size[0]];
    ok(nvrtcGetLTOIR(program, code));
    assertEquals((byte) 0xed, code[0]);
    ok(nvrtcGetNVVMSize(program, size));
    byte[] same = new byte[(int) size[0]];
    ok(nvrtcGetNVVM(program, same));
    assertArrayEquals(code, same);

    ok(compile("k.cu", KERNEL, "-DVALUE=1", "--optix-ir"));
    ok(nvrtcGetOptiXIRSize(program, size));
    code = new byte[(int) size[0]];
    ok(nvrtcGetOptiXIR(program, code));
    assertEquals((byte) 0xed, code[0]);
  }

  @Test
  void largeTextsArriveWhole() {
    String comment = "/*" + "\u00e9".repeat(3 << 20) + "*/";
    ok(
        compile(
            "k.cu",
            comment + "__device__ char s[] = \"" + "a".repeat(600_000) + "z\";" + KERNEL,
            "-DVALUE=1"));
    assertContains("= {" + "97, ".repeat(600_000) + "122", ptx());
  }

  @Test
  void theServerGetsOnlyTheHeadersThatTheProgramPointsTo(@TempDir Path folder) throws IOException {
    Path source = Files.createDirectories(folder.resolve("src")).resolve("k.cu");
    Path includes = Files.createDirectories(folder.resolve("inc"));
    Files.writeString(source.resolveSibling("near.h"), "#include <far>\n#define VALUE FAR + 1");
    Files.writeString(source.resolveSibling("notes.txt"), "swordfish");
    Files.writeString(includes.resolve("far"), "#include <cuda_fp16.h>\n#define FAR 9000");
    Path secret = Files.writeString(folder.resolve("secret.h"), "swordfish");
    ok(compile(source.toString(), "#include \"near.h\"" + KERNEL, "-I", includes.toString()));
    assertContains("9001", ptx());
    for (String path : List.of(secret.toString(), "../secret.h", "notes.txt")) {
      assertFails(
          NVRTC_ERROR_COMPILATION,
          "is not sent to the server",
          compile(source.toString(), "#include \"" + path + "\"", "-I" + includes));
      assertContains("cannot open source file", log());
    }
  }

  @Test
  void relativeFoldersAdmitNothingAboveThem() {
    LocalHeaders headers = new LocalHeaders("", List.of("--include-path=../inc/", " -I lib", "-I"));
    for (String path : List.of("a.h", "sub/a.cuh", "../inc/any", "lib/any")) {
      assertTrue(headers.allows(Path.of(path)), path);
    }
    for (String path :
        List.of("any", "../a.h", "/a.h", "../inc2/a.h", "lib/../../a.h", "../../inc/a.h")) {
      assertFalse(headers.allows(Path.of(path)), path);
    }
  }

  @Test
  void failuresAreStatusesOrExceptions() {
    assertEquals(NVRTC_ERROR_COMPILATION, compile("bad.cu", KERNEL));
    assertContains("bad.cu(2): error: identifier \"VALUE\" is undefined", log());
    ok(nvrtcGetProgramLogSize(program, size));
    assertEquals(log().length() + 1, size[0]);
    assertEquals(NVRTC_ERROR_INVALID_OPTION, nvrtcCompileProgram(program, 2, new String[1]));
    assertEquals(NVRTC_ERROR_INVALID_INPUT, nvrtcCompileProgram(program, -1, null));
    assertEquals(NVRTC_ERROR_INVALID_INPUT, nvrtcGetPTX(program, new String[0]));
    assertEquals(NVRTC_ERROR_INVALID_INPUT, nvrtcCreateProgram(program, "", "", 1, null, null));
    String[] twins = {"a.h", "a.h"};
    assertFails(
        NVRTC_ERROR_INVALID_INPUT,
        "two headers",
        nvrtcCreateProgram(program, "", "", 2, twins, twins));
    assertEquals(
        "Parameter 'src' is null for nvrtcCreateProgram",
        assertThrows(
                NullPointerException.class,
                () -> nvrtcCreateProgram(program, null, "", 0, null, null))
            .getMessage());
    JNvrtc.setExceptionsEnabled(true);
    try {
      assertEquals(
          "NVRTC_ERROR_INVALID_OPTION",
          assertThrows(jcuda.CudaException.class, () -> compile("k.cu", "", "-no-such"))
              .getMessage());
    } finally {
      JNvrtc.setExceptionsEnabled(false);
    }
  }
}
