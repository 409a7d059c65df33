package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.randomBytes;
import static jcuda.runtime.JCuda.cudaCreateChannelDesc;
import static jcuda.runtime.JCuda.cudaGetLastError;
import static jcuda.runtime.JCuda.cudaMalloc3D;
import static jcuda.runtime.JCuda.cudaMalloc3DArray;
import static jcuda.runtime.JCuda.cudaMallocArray;
import static jcuda.runtime.JCuda.cudaMallocPitch;
import static jcuda.runtime.JCuda.cudaMemcpy2D;
import static jcuda.runtime.JCuda.cudaMemcpy2DArrayToArray;
import static jcuda.runtime.JCuda.cudaMemcpy2DAsync;
import static jcuda.runtime.JCuda.cudaMemcpy2DFromArray;
import static jcuda.runtime.JCuda.cudaMemcpy2DToArray;
import static jcuda.runtime.JCuda.cudaMemcpy3D;
import static jcuda.runtime.JCuda.cudaMemcpy3DAsync;
import static jcuda.runtime.JCuda.cudaMemcpy3DPeer;
import static jcuda.runtime.JCuda.cudaMemcpyFromArray;
import static jcuda.runtime.JCuda.cudaMemcpyToArray;
import static jcuda.runtime.JCuda.cudaMemset2DAsync;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorInvalidMemcpyDirection;
import static jcuda.runtime.cudaError.cudaErrorInvalidPitchValue;
import static jcuda.runtime.cudaError.cudaErrorInvalidResourceHandle;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.SessionFixture;
import jcuda.CudaException;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** 2D and 3D copies between Java memory, pitched memory and arrays. */
class RegionCopiesTest extends SessionFixture {
  static final cudaChannelFormatDesc FLOAT =
      cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKind.cudaChannelFormatKindFloat);

  static cudaArray newArray(long width, long height, long depth) {
    cudaArray array = new cudaArray();
    ok(cudaMalloc3DArray(array, FLOAT, new cudaExtent(width, height, depth)));
    return array;
  }

  private static cudaPitchedPtr pitched(Pointer pointer, long pitch, long rows) {
    cudaPitchedPtr memory = new cudaPitchedPtr();
    memory.ptr = pointer;
    memory.pitch = pitch;
    memory.ysize = rows;
    return memory;
  }

  /** The larger box travels in chunks that end within its rows. */
  @ParameterizedTest
  @ValueSource(ints = {3, 89})
  void aBoxGoesThroughAnArrayAndPitchedMemoryAndLeavesTheGaps(int n) {
    int pitch = 4 * n + 9;
    int rows = n + 2;
    byte[] source = randomBytes(pitch * rows * (n + 1));
    cudaMemcpy3DParms p = new cudaMemcpy3DParms();
    p.srcPtr = pitched(Pointer.to(source), pitch, rows);
    p.srcPos = new cudaPos(2, 1, 1);
    p.dstArray = newArray(n + 1, n + 2, n + 3);
    p.dstPos = new cudaPos(1, 2, 3);
    p.extent = new cudaExtent(n, n, n);
    p.kind = cudaMemcpyDefault;
    ok(cudaMemcpy3D(p));
    ok(cudaMemcpy3DAsync(p, null));

    cudaMemcpy3DPeerParms across = new cudaMemcpy3DPeerParms();
    across.srcArray = p.dstArray;
    across.srcPos = p.dstPos;
    across.extent = p.extent;
    ok(cudaMalloc3D(across.dstPtr, new cudaExtent(4 * n, n, n)));
    ok(cudaMemcpy3DPeer(across));

    byte[] actual = new byte[source.length];
    p.srcPtr = across.dstPtr;
    p.srcPos = null;
    p.dstArray = null;
    p.dstPtr = pitched(Pointer.to(actual).withByteOffset(1), pitch, rows);
    p.dstPos = new cudaPos(4, 2, 0);
    p.extent = new cudaExtent(4 * n, n, n);
    ok(cudaMemcpy3D(p));

    byte[] expected = new byte[source.length];
    for (int i = 0; i < n * n; i++) {
      int row = i / n * rows + i % n;
      System.arraycopy(
          source, (row + rows + 1) * pitch + 8, expected, (row + 2) * pitch + 5, 4 * n);
    }
    assertArrayEquals(expected, actual);
  }

  @Test
  void rowsGoInEveryDirection() {
    float[] source = {1, 2, -1, 3, 4, -1, 5, 6};
    Pointer rows = new Pointer();
    long[] pitch = new long[1];
    cudaArray first = newArray(3, 4, 0);
    cudaArray second = new cudaArray();
    ok(cudaMallocArray(second, FLOAT, 2, 3));
    ok(cudaMallocPitch(rows, pitch, 8, 3));
    cudaStream_t stream = newStream();
    ok(
        cudaMemcpy2DAsync(
            rows, pitch[0], Pointer.to(source), 12, 8, 3, cudaMemcpyHostToDevice, stream));
    ok(cudaMemset2DAsync(rows.withByteOffset(pitch[0]), pitch[0], 0, 4, 1, stream));
    ok(cudaStreamSynchronize(stream));
    ok(cudaMemcpy2DToArray(first, 4, 1, rows, pitch[0], 8, 3, cudaMemcpyDeviceToDevice));
    ok(cudaMemcpy2DArrayToArray(second, 0, 0, first, 4, 1, 8, 3, cudaMemcpyDefault));
    ok(cudaMemcpyToArray(second, 4, 1, Pointer.to(new float[] {7, 8}), 8, cudaMemcpyDefault));
    float[] packed = new float[6];
    ok(cudaMemcpyFromArray(Pointer.to(packed), second, 0, 0, 24, cudaMemcpyDeviceToHost));
    ok(cudaMemcpy2D(Pointer.to(source), 12, Pointer.to(packed), 8, 8, 3, cudaMemcpyHostToHost));
    assertArrayEquals(new float[] {1, 2, -1, 0, 7, -1, 8, 6}, source);
  }

  @Test
  void aCopyThatOverrunsAJavaArrayIsRefusedWhole() {
    cudaArray array = newArray(2, 3, 0);
    float[] values = {1, 2, 3, 4, 5, 6, 7};
    Pointer other = Pointer.to(new float[6]);
    ok(cudaMemcpy2DToArray(array, 0, 0, other, 8, 8, 3, cudaMemcpyDefault));
    assertFails(
        cudaErrorInvalidValue,
        "overrun src",
        cudaMemcpy2DToArray(array, 0, 0, Pointer.to(values), 12, 8, 3, cudaMemcpyDefault));
    assertFails(
        cudaErrorInvalidValue,
        "overrun dst",
        cudaMemcpy2DFromArray(Pointer.to(values), 12, array, 0, 0, 8, 3, cudaMemcpyDefault));
    assertFails(
        cudaErrorInvalidValue,
        "overrun dst",
        cudaMemcpy2D(Pointer.to(values), 12, other, 8, 8, 3, cudaMemcpyDefault));
    assertArrayEquals(new float[] {1, 2, 3, 4, 5, 6, 7}, values);
  }

  @Test
  void badArgumentsGetCudasStatuses() {
    cudaArray array = newArray(2, 3, 0);
    Pointer host = Pointer.to(new float[60]);
    Pointer device = allocate(24);
    ok(cudaMemcpy2D(device, 8, host, 8, 8, 3, cudaMemcpyDefault));
    assertEquals(
        cudaErrorInvalidPitchValue, cudaMemcpy2D(device, 8, host, 7, 8, 3, cudaMemcpyDefault));
    assertEquals(
        cudaErrorInvalidPitchValue, cudaMemcpy2D(device, 8, host, 8, -1, 3, cudaMemcpyDefault));
    assertEquals(cudaErrorInvalidValue, cudaMemcpy2D(device, 8, host, 8, 8, -1, cudaMemcpyDefault));
    assertEquals(cudaErrorInvalidValue, cudaMemcpy2D(device, 9, host, 8, 8, 3, cudaMemcpyDefault));
    assertEquals(
        cudaErrorInvalidMemcpyDirection,
        cudaMemcpyToArray(array, 0, 0, host, 8, cudaMemcpyDeviceToHost));
    assertEquals(
        cudaErrorInvalidResourceHandle,
        cudaMemcpyToArray(new cudaArray(), 0, 0, host, 8, cudaMemcpyDefault));
    assertEquals(
        cudaErrorInvalidValue, cudaMemcpyToArray(array, 0, -1, host, 8, cudaMemcpyDefault));
    assertEquals(
        cudaErrorInvalidValue,
        cudaMemcpy2DArrayToArray(new cudaArray(), 0, 0, array, 0, 0, 4, 1, cudaMemcpyDefault));
    assertEquals(cudaErrorInvalidValue, cudaGetLastError());
    ok(cudaMemcpy3D(new cudaMemcpy3DParms()));
    assertEquals(
        "Parameter 'src' is null for cudaMemcpy2DAsync",
        assertThrows(
                NullPointerException.class,
                () -> cudaMemcpy2DAsync(device, 8, null, 8, 8, 3, cudaMemcpyDefault, null))
            .getMessage());
    JCuda.setExceptionsEnabled(true);
    assertEquals(
        "cudaErrorInvalidPitchValue",
        assertThrows(
                CudaException.class,
                () -> cudaMemcpy2D(device, 8, host, 7, 8, 3, cudaMemcpyDefault))
            .getMessage());
  }
}
