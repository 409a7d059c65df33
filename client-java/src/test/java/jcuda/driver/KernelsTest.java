package jcuda.driver;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUjitInputType.CU_JIT_INPUT_PTX;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_WALL_TIME;
import static jcuda.driver.CUresult.CUDA_ERROR_FILE_NOT_FOUND;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_IMAGE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_PTX;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_BUFFER_POINTER;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_BUFFER_SIZE;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_END;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernel;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernelMultiDevice;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuLinkAddData;
import static jcuda.driver.JCudaDriver.cuLinkAddFile;
import static jcuda.driver.JCudaDriver.cuLinkComplete;
import static jcuda.driver.JCudaDriver.cuLinkCreate;
import static jcuda.driver.JCudaDriver.cuLinkDestroy;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataEx;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuModuleLoadFatBinary;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSize;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSizeWithFlags;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The methods for modules and launches that differ from their C functions. */
class KernelsTest extends SessionFixture {
  private static final String HEADER = ".version 7.0\n.target sm_75\n.address_size 64\n";
  private static final String PLUS =
      """
      .visible .func (.param .f32 sum) plus(.param .f32 a, .param .f32 b) {
        .reg .f32 x, y;
        ld.param.f32 x, [a]; ld.param.f32 y, [b]; add.f32 x, x, y; st.param.f32 [sum], x;
        ret;
      }
      """;

  /** Adds the product of a pair to the float at its address. */
  private static final String ADD =
      """
      .visible .global .f32 table[2] = {1.0, 2.0};
      .visible .entry add(.param .u64 address, .param .align 4 .b8 pair[8]) {
        .reg .u64 p; .reg .f32 x, y; .param .f32 a; .param .f32 b; .param .f32 sum;
        ld.param.f32 x, [pair]; ld.param.f32 y, [pair+4]; mul.f32 x, x, y;
        ld.param.u64 p, [address]; ld.f32 y, [p];
        st.param.f32 [a], x; st.param.f32 [b], y; call (sum), plus, (a, b);
        ld.param.f32 x, [sum]; st.f32 [p], x;
        ret;
      }
      """;

  private static final String PTX = HEADER + PLUS + ADD;
  private static final byte[] BAD = (HEADER + "nonsense").getBytes(UTF_8);

  private final CUmodule module = new CUmodule();
  private final CUfunction add = new CUfunction();

  @BeforeEach
  void selectDevice() {
    ok(JCuda.cudaSetDevice(0));
  }

  private static void needGpu() {
    assumeTrue(TestServer.BACKEND.equals("cuda"), "Only a GPU runs kernels.");
  }

  private void load() {
    needGpu();
    ok(cuModuleLoadData(module, PTX));
    ok(cuModuleGetFunction(add, module, "add"));
  }

  private static Pointer parameters(Pointer address, float... pair) {
    return Pointer.to(Pointer.to(address), Pointer.to(pair));
  }

  private int launch(Pointer kernelParams, Pointer extra) {
    return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, kernelParams, extra);
  }

  private void assertLoaded(int status) {
    ok(status);
    Pointer sum = upload(1);
    ok(cuModuleGetFunction(add, module, "add"));
    ok(launch(parameters(sum, 2, 3), null));
    assertHolds(sum, 7);
    ok(cuModuleUnload(module));
    assertEquals(CUDA_ERROR_INVALID_HANDLE, launch(parameters(sum, 2, 3), null));
  }

  @Test
  void theCpuBackendSaysThatItRunsNone() {
    assumeTrue(TestServer.BACKEND.equals("cpu"));
    assertFails(CUDA_ERROR_NOT_SUPPORTED, "cannot run kernels", cuModuleLoadData(module, PTX));
    assertFails(CUDA_ERROR_NOT_SUPPORTED, "cannot run kernels", launch(null, null));
  }

  @Test
  void optionsKeepTheirOrderAndTypes() {
    JITOptions options = new JITOptions();
    options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[] {'o', 'h', 0, 'x'});
    options.putFloat(CU_JIT_WALL_TIME, 1.5f);
    options.put(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    options.remove(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    assertEquals("JITOptions[CU_JIT_ERROR_LOG_BUFFER=oh,CU_JIT_WALL_TIME=1.5]", options.toString());
    assertEquals(0, options.getInt(CU_JIT_WALL_TIME));
    assertNull(options.getString(CU_JIT_WALL_TIME));
    options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 5);
    assertFails(
        CUDA_ERROR_INVALID_VALUE,
        "overrun a log's buffer",
        cuModuleLoadDataJIT(module, Pointer.to(BAD), options));
    assertFails(CUDA_ERROR_FILE_NOT_FOUND, "/none.ptx", cuModuleLoad(module, "/none.ptx"));
  }

  @Test
  void modulesLoadInEveryWay(@TempDir Path folder) throws IOException {
    needGpu();
    byte[] padded = (PTX + "\n".repeat(5_000_000)).getBytes(UTF_8);
    byte[] late = ("!" + PTX).getBytes(UTF_8);
    assertLoaded(cuModuleLoadData(module, PTX));
    assertLoaded(cuModuleLoadData(module, padded));
    assertLoaded(cuModuleLoad(module, Files.writeString(folder.resolve("a"), PTX).toString()));
    assertLoaded(cuModuleLoadDataEx(module, PTX, 0, new int[0], Pointer.to(new int[0])));
    assertLoaded(cuModuleLoadDataJIT(module, Pointer.to(late).withByteOffset(1), new JITOptions()));
  }

  @Test
  void theLinkerTakesDataAndFiles(@TempDir Path folder) throws IOException {
    needGpu();
    String declared = ".extern .func (.param .f32 s) plus(.param .f32 a, .param .f32 b);\n";
    byte[] caller = (HEADER + declared + ADD).getBytes(UTF_8);
    Path callee =
        Files.writeString(
            folder.resolve("b"), HEADER + PLUS + ".visible .global .u32 large[900000] = {1};");
    JITOptions options = withErrorLog();
    CUlinkState state = new CUlinkState();
    Pointer cubin = new Pointer();
    long[] size = {0};
    ok(cuLinkCreate(options, state));
    ok(cuLinkAddData(state, CU_JIT_INPUT_PTX, Pointer.to(caller), caller.length, "a", null));
    ok(cuLinkAddFile(state, CU_JIT_INPUT_PTX, callee.toString(), new JITOptions()));
    ok(cuLinkComplete(state, cubin, size));
    ok(cuLinkDestroy(state));
    assertTrue(options.getFloat(CU_JIT_WALL_TIME) > 0 && size[0] > 3_600_000, options.toString());
    assertLoaded(cuModuleLoadDataEx(module, cubin, 0, null, null));
    byte[] bytes = cubin.getByteBuffer().array();
    assertLoaded(cuModuleLoadFatBinary(module, bytes));
    assertFails(
        CUDA_ERROR_INVALID_IMAGE, "cut short", cuModuleLoadData(module, Arrays.copyOf(bytes, 999)));

    options = withErrorLog();
    ok(cuLinkCreate(options, state));
    assertEquals(
        CUDA_ERROR_INVALID_PTX,
        cuLinkAddData(state, CU_JIT_INPUT_PTX, Pointer.to(BAD), BAD.length, null, null));
    assertContains("nonsense", options.getString(CU_JIT_ERROR_LOG_BUFFER));
    ok(cuLinkDestroy(state));
  }

  private static JITOptions withErrorLog() {
    JITOptions options = new JITOptions();
    options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[500]);
    options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 500);
    options.putFloat(CU_JIT_WALL_TIME, 0);
    return options;
  }

  @Test
  void bothFormsOfOptionsGetTheLog() {
    needGpu();
    JITOptions options = withErrorLog();
    assertEquals(CUDA_ERROR_INVALID_PTX, cuModuleLoadDataJIT(module, Pointer.to(BAD), options));
    String text = options.getString(CU_JIT_ERROR_LOG_BUFFER);
    assertContains("nonsense", text);
    assertEquals(text.length(), options.getInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));

    byte[] log = new byte[500];
    Pointer size = new Pointer().withByteOffset(log.length);
    int[] keys = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    assertEquals(
        CUDA_ERROR_INVALID_PTX,
        cuModuleLoadDataEx(module, Pointer.to(BAD), 2, keys, Pointer.to(Pointer.to(log), size)));
    assertEquals(text, new String(log, 0, (int) PointerAccess.address(size), UTF_8));
  }

  @Test
  void parametersComeInTablesOrPacked() {
    load();
    CUdeviceptr table = new CUdeviceptr();
    long[] size = {0};
    ok(cuModuleGetGlobal(table, size, module, "table"));
    assertEquals(8, size[0]);
    ByteBuffer packed = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);
    packed.putLong(PointerAccess.address(table)).putFloat(4).putFloat(5);
    Pointer extra =
        Pointer.to(
            CU_LAUNCH_PARAM_BUFFER_POINTER,
            Pointer.to(packed),
            CU_LAUNCH_PARAM_BUFFER_SIZE,
            Pointer.to(new long[] {16}),
            CU_LAUNCH_PARAM_END);
    Pointer second = parameters(table.withByteOffset(4), 2, 3);
    ok(launch(null, extra));
    ok(cuLaunchCooperativeKernel(add, 1, 1, 1, 1, 1, 1, 0, null, second));
    CUDA_LAUNCH_PARAMS one = new CUDA_LAUNCH_PARAMS();
    one.function = add;
    one.gridDimX = one.gridDimY = one.gridDimZ = one.blockDimX = one.blockDimY = one.blockDimZ = 1;
    one.hStream = new CUstream(newStream());
    one.kernelParams = second;
    ok(JCuda.cudaDeviceSynchronize());
    ok(cuLaunchCooperativeKernelMultiDevice(new CUDA_LAUNCH_PARAMS[] {one}, 1, 0));
    ok(JCuda.cudaDeviceSynchronize());
    assertHolds(table, 21, 14);

    int invalid = CUDA_ERROR_INVALID_VALUE;
    assertFails(invalid, "both given", launch(second, extra));
    assertFails(invalid, "parameter 1: 8 bytes", launch(parameters(table, 2), null));
    assertFails(invalid, "lacks element 1", launch(Pointer.to(Pointer.to(table)), null));
    assertFails(invalid, "is a device pointer", launch(Pointer.to(table, table), null));
    assertFails(invalid, "no address", launch(parameters(Pointer.to(new int[1]), 2, 3), null));
    assertEquals(invalid, cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, null, second, null));
  }

  @Test
  void steadyLoopOfLookupsAndLaunchesNeverWaits() {
    load();
    Pointer sum = upload(0);
    ok(launch(parameters(sum, 0, 0), null));
    Runnable loop =
        () -> {
          for (int i = 1; i <= 1000; i++) {
            CUfunction again = new CUfunction();
            ok(cuModuleGetFunction(again, module, "add"));
            Pointer values = parameters(sum, (float) (i % 2), 2);
            ok(cuLaunchKernel(again, i % 2 == 0 ? i : 1, 1, 1, 1, 1, 1, 0, null, values, null));
          }
        };
    assertEquals(0, waitsDuring(loop));
    assertHolds(sum, 1000);
  }

  @Test
  void managedAndPinnedMemoryStayCoherent() {
    load();
    Pointer managed = new Pointer();
    Pointer pinned = new Pointer();
    ok(JCuda.cudaMallocManaged(managed, 16, JCuda.cudaMemAttachHost));
    ok(JCuda.cudaMallocHost(pinned, 16));
    for (Pointer memory : List.of(managed, pinned, managed, pinned)) {
      ByteBuffer bytes = memory.getByteBuffer();
      for (int at = 0; at < 16; at += 4) {
        bytes.putFloat(at, (float) at);
        ok(launch(parameters(memory.withByteOffset(at), 2, 3), null));
      }
      ok(JCuda.cudaDeviceSynchronize());
      for (int at = 0; at < 16; at += 4) {
        assertEquals((float) (at + 6), bytes.getFloat(at));
      }
    }
  }

  @Test
  void theBlockSizeCallbackRunsHere() {
    load();
    int[] grid = {0};
    int[] block = {0};
    List<Integer> asked = new ArrayList<>();
    ok(cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, add, null, 0, 256, 0));
    assertEquals(256, block[0]);
    CUoccupancyB2DSize tooMuchAbove64 =
        size -> {
          asked.add(size);
          return size > 64 ? 1 << 30 : 0;
        };
    ok(cuOccupancyMaxPotentialBlockSize(grid, block, add, tooMuchAbove64, 0, 100));
    assertEquals(List.of(100, 96, 64), asked.subList(0, 3));
    assertEquals(64, block[0]);
  }
}
