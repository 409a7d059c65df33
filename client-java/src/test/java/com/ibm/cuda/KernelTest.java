package com.ibm.cuda;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.ok;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.CudaDevice.CacheConfig;
import com.ibm.cuda.CudaDevice.SharedMemConfig;
import com.ibm.cuda.CudaKernel.Parameters;
import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;

/** CUDA4J's modules, linker and launches. */
class KernelTest extends SessionFixture {
  private static final boolean ON_GPU = TestServer.BACKEND.equals("cuda");
  private static final String SOURCE =
"""
__device__ int counter;
extern "C" __global__ void store(double* out, signed char b, unsigned short c, short s, int i,
                                 long long l, float f, double d, void* null) {
  unsigned shared;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
  double all[] = {1. * b, 1. * c, 1. * s, 1. * i, 1. * l, f, d, null ? 1. : 0., 1. * shared,
                  100. * gridDim.x + 10 * gridDim.y + gridDim.z,
                  100. * blockDim.x + 10 * blockDim.y + blockDim.z};
  for (int n = 0; n < 11; ++n) out[n] = all[n];
  counter = 1;
}
""";
  private static final String REFERENCES =
"""
.version 7.0
.target sm_75
.address_size 64
.global .texref image;
.global .surfref canvas;
.visible .entry idle() { ret; }
""";

  private final CudaDevice device = new CudaDevice(0);

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static byte[] ptx() {
    nvrtcProgram program = new nvrtcProgram();
    String[] ptx = new String[1];
    ok(JNvrtc.nvrtcCreateProgram(program, SOURCE, null, 0, null, null));
    ok(JNvrtc.nvrtcCompileProgram(program, 0, null));
    ok(JNvrtc.nvrtcGetPTX(program, ptx));
    return bytes(ptx[0]);
  }

  @Test
  void gridsFillInWhatIsNotGiven() throws CudaException {
    try (CudaStream stream = new CudaStream(device)) {
      Dim3 grid = new Dim3(2, 3);
      Dim3 block = new Dim3(4, 5, 6);
      Map.of(
              new CudaGrid(2, 4), "211 411 0 false",
              new CudaGrid(2, 4, 8), "211 411 8 false",
              new CudaGrid(2, 4, stream), "211 411 0 true",
              new CudaGrid(2, 4, 8, stream), "211 411 8 true",
              new CudaGrid(grid, block), "231 456 0 false",
              new CudaGrid(grid, block, 8), "231 456 8 false",
              new CudaGrid(grid, block, stream), "231 456 0 true",
              new CudaGrid(grid, block, 8, stream), "231 456 8 true")
          .forEach(
              (g, expected) ->
                  assertEquals(
                      expected,
                      String.format(
                          "%d%d%d %d%d%d %d %b",
                          g.gridDimX,
                          g.gridDimY,
                          g.gridDimZ,
                          g.blockDimX,
                          g.blockDimY,
                          g.blockDimZ,
                          g.sharedMemBytes,
                          g.stream != null)));
    }
  }

  @Test
  void parametersMustBeCompleteAndOfKnownTypes() {
    Parameters parameters = new Parameters(2).set(1, 5);
    Parameters copy = parameters.clone().add(1);
    assertNotNull(copy.table());
    assertThrows(IllegalArgumentException.class, parameters::table);
    assertThrows(IndexOutOfBoundsException.class, () -> copy.add(1));
    assertThrows(IndexOutOfBoundsException.class, () -> copy.set(-1, 1));
    assertThrows(IllegalArgumentException.class, () -> new Parameters(65));
    assertThrows(IllegalArgumentException.class, () -> new Parameters(1, "text"));
  }

  @Test
  void theCpuBackendSaysThatItRunsNoKernels() {
    assumeTrue(!ON_GPU, "This is about the CPU backend.");
    byte[] empty = bytes(".version 8.0\n.target sm_75\n.address_size 64\n");
    DeviceTest.assertCode(CudaError.NotSupported, () -> new CudaModule(device, empty));
    DeviceTest.assertCode(CudaError.NotSupported, () -> new CudaLinker(device));
  }

  @Test
  void aLaunchGetsEveryKindOfParameter() throws CudaException, IOException {
    assumeTrue(ON_GPU, "It needs a GPU.");
    CudaModule module = new CudaModule(device, new ByteArrayInputStream(ptx()));
    CudaKernel kernel = new CudaKernel(module, "store");
    try (CudaBuffer whole = new CudaBuffer(device, 96);
        CudaStream stream = new CudaStream(device)) {
      CudaBuffer out = whole.atOffset(8);
      CudaGrid grid = new CudaGrid(new Dim3(2, 3, 4), new Dim3(5, 6, 7), 48, stream);
      CudaBuffer none = null;
      Parameters added =
          new Parameters(9)
              .add(out)
              .add((byte) -1)
              .add('\uffff')
              .add((short) -3)
              .add(-4)
              .add(1L << 40)
              .add(0.5f)
              .add(0.1)
              .add(none);
      Parameters set =
          new Parameters(9)
              .set(8, none)
              .set(7, 0.1)
              .set(6, 0.5f)
              .set(5, 1L << 40)
              .set(4, -4)
              .set(3, (short) -3)
              .set(2, '\uffff')
              .set(1, (byte) -1)
              .set(0, out);
      for (Parameters parameters : Arrays.asList(added, new Parameters(set), null)) {
        whole.fillInt(0, 24);
        if (parameters == null) {
          kernel.launch(grid, out, (byte) -1, '\uffff', (short) -3, -4, 1L << 40, 0.5f, 0.1, null);
        } else {
          kernel.launch(grid, parameters);
        }
        double[] stored = new double[11];
        out.copyTo(stored);
        assertArrayEquals(
            new double[] {-1, 65535, -3, -4, 0x1p40, 0.5, 0.1, 0, 48, 234, 567}, stored);
      }
      DeviceTest.assertCode(
          CudaError.InvalidValue, () -> kernel.launch(new CudaGrid(1, 5000), set));
      DeviceTest.assertCode(CudaError.InvalidValue, () -> kernel.launch(grid, out));
    }
    kernel.setCacheConfig(CacheConfig.PREFER_L1);
    kernel.setSharedMemConfig(SharedMemConfig.FOUR_BYTE_BANK_SIZE);
    assertEquals(1024, kernel.getAttribute(CudaFunction.ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    assertSame(module.getFunction("store"), module.getFunction("store"));
    assertSame(module.getGlobal("counter"), module.getGlobal("counter"));
    DeviceTest.assertCode(CudaError.InvalidSymbol, () -> module.getGlobal("store2"));

    CudaModule.Cache cache = new CudaModule.Cache();
    assertNull(cache.put(device, "key", module));
    assertSame(module, cache.get(new CudaDevice(0), "key"));
    assertNull(cache.get(new CudaDevice(1), "key"));
    module.unload();
    module.unload();
    assertThrows(IllegalStateException.class, () -> module.getFunction("store"));
  }

  @Test
  void aModuleHasReferencesAndReportsThroughItsOptions() throws CudaException {
    assumeTrue(ON_GPU, "It needs a GPU.");
    CudaModule module = new CudaModule(device, bytes(REFERENCES));
    assertSame(module.getTexture("image"), module.getTexture("image"));
    assertSame(module.getSurface("canvas"), module.getSurface("canvas"));
    DeviceTest.assertCode(CudaError.InvalidSymbol, () -> module.getTexture("absent"));

    CudaJitOptions options =
        new CudaJitOptions()
            .setInfoLogBufferSize(4096)
            .setErrorLogBufferSize(4096)
            .setLogVerbose(true)
            .recordWallTime()
            .setMaxRegisters(32)
            .setOptimizationLevel(3)
            .setGenerateDebugInfo(false)
            .setGenerateLineInfo(true)
            .setCacheMode(CudaJitOptions.CacheMode.L1_ENABLED)
            .setJitFallbackStrategy(null)
            .setTargetFromCuContext();
    assertEquals(
        List.of("", "", 0, 0f),
        List.of(
            options.getInfoLogBuffer(),
            options.getErrorLogBuffer(),
            options.getThreadsPerBlock(),
            options.getWallTime()));
    CudaModule limited = new CudaModule(device, ptx(), options);
    assertContains("store", options.getInfoLogBuffer());
    assertTrue(options.getWallTime() > 0);
    assertTrue(limited.getFunction("store").getAttribute(CudaFunction.ATTRIBUTE_NUM_REGS) <= 32);
    CudaJitOptions copy = options.clone();
    DeviceTest.assertCode(78, () -> new CudaModule(device, bytes(REFERENCES + "nonsense"), copy));
    assertContains("nonsense", copy.getErrorLogBuffer());
    assertEquals("", options.getErrorLogBuffer());

    CudaJitOptions threads = new CudaJitOptions().setThreadsPerBlock(256);
    new CudaModule(device, ptx(), threads).unload();
    assertTrue(threads.getThreadsPerBlock() >= 256);
    CudaJitOptions ancient = new CudaJitOptions().setTarget(CudaJitTarget.Compute35);
    assertThrows(
        CudaException.class,
        () -> new CudaLinker(device, ancient).add(CudaJitInputType.PTX, ptx(), "old"));
  }

  @Test
  void theLinkerKeepsItsLogs() throws CudaException, IOException {
    assumeTrue(ON_GPU, "It needs a GPU.");
    CudaLinker linker =
        new CudaLinker(
            device,
            new CudaJitOptions()
                .setInfoLogBufferSize(4096)
                .setErrorLogBufferSize(4096)
                .setLogVerbose(true)
                .recordWallTime());
    byte[] image =
        linker.add(CudaJitInputType.PTX, new ByteArrayInputStream(ptx()), "first").complete();
    linker.destroy();
    linker.destroy();
    assertContains("store", linker.getInfoLogBuffer());
    assertTrue(linker.getWallTime() > 0);
    assertThrows(IllegalStateException.class, linker::complete);
    CudaModule module = new CudaModule(device, image);
    assertEquals(1024, new CudaKernel(module, module.getFunction("store")).getAttribute(0));

    CudaLinker failing = new CudaLinker(device, new CudaJitOptions().setErrorLogBufferSize(4096));
    DeviceTest.assertCode(
        78,
        () ->
            failing.add(
                CudaJitInputType.PTX,
                bytes(REFERENCES + "nonsense"),
                "second",
                new CudaJitOptions().setMaxRegisters(32)));
    assertContains("nonsense", failing.getErrorLogBuffer());
  }

  @Test
  void theExampleChecksItself() throws IOException {
    assumeTrue(ON_GPU, "It needs a GPU.");
    try (ChildJvm jvm = new ChildJvm(Map.of("GPUWIRE_SERVER", server.address()), "LinkedKernel")) {
      assertContains("27 reaches 1 in 111 steps", jvm.awaitExit(0));
    }
  }
}
