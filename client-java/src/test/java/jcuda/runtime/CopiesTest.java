package jcuda.runtime;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.randomBytes;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasGetMatrix;
import static jcuda.jcublas.JCublas2.cublasGetMatrixAsync_64;
import static jcuda.jcublas.JCublas2.cublasGetVector;
import static jcuda.jcublas.JCublas2.cublasSetMatrix;
import static jcuda.jcublas.JCublas2.cublasSetVector;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_MAPPING_ERROR;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.JCuda.cudaMemsetAsync;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.SessionFixture;
import java.nio.ByteBuffer;
import java.util.Arrays;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies and memsets, inline and in chunks. */
class CopiesTest extends SessionFixture {
  @ParameterizedTest
  @ValueSource(ints = {1, 65_536, 65_537, 1 << 20, (1 << 20) + 1, 70_000_003})
  void bytesComeBackUnchanged(int size) {
    Pointer first = allocate(size);
    Pointer second = allocate(size);
    cudaStream_t stream = newStream();
    byte[] expected = randomBytes(size);
    // The second round does not wait for its upload.
    for (int round = 0; round < 2; round++) {
      expected[size - 1]++;
      byte[] sent = expected.clone();
      ok(cudaMemcpyAsync(first, Pointer.to(sent), size, cudaMemcpyHostToDevice, stream));
      Arrays.fill(sent, (byte) 0);
      ok(cudaMemcpyAsync(second, first, size, cudaMemcpyDeviceToDevice, stream));
      ByteBuffer back = ByteBuffer.allocateDirect(size);
      ok(cudaMemcpyAsync(Pointer.to(back), second, size, cudaMemcpyDeviceToHost, stream));
      assertEquals(-1, back.mismatch(ByteBuffer.wrap(expected)));
    }
  }

  @Test
  void sideThatIsNamedHostMayBeOnTheDevice() {
    Pointer target = upload(0, 0, 0);
    Pointer source = upload(7);
    ok(cudaMemcpy(target, source, 4, cudaMemcpyHostToDevice));
    ok(cudaMemcpy(target.withByteOffset(4), source, 4, cudaMemcpyDefault));
    ok(cudaMemcpy(target.withByteOffset(8), host(9), 4, cudaMemcpyHostToHost));
    ok(cudaMemcpy(new Pointer(), new Pointer(), 0, 99));
    assertHolds(target, 7, 7, 9);
  }

  @Test
  void memsetFillsItsRange() {
    Pointer memory = upload(1, 1, 1);
    ok(cudaMemset(memory.withByteOffset(4), 0, 4));
    ok(cudaMemsetAsync(memory.withByteOffset(8), 0x40, 4, null));
    assertHolds(memory, 1, 0, Float.intBitsToFloat(0x40404040));
  }

  @Test
  void largeCopyOutsideItsAllocationIsRefusedAndTheSessionGoesOn() {
    int size = 40 << 20;
    Pointer memory = allocate(size);
    Pointer host = Pointer.to(new byte[size]);
    ok(cudaMemcpy(memory, host, size, cudaMemcpyDefault));
    for (int round = 0; round < 5; round++) {
      assertEquals(
          cudaErrorInvalidValue,
          cudaMemcpy(memory.withByteOffset(4), host, size, cudaMemcpyDefault));
      assertEquals(
          cudaErrorInvalidValue,
          cudaMemcpy(host, memory.withByteOffset(4), size, cudaMemcpyDefault));
    }
    ok(cudaMemcpy(host, memory, size, cudaMemcpyDefault));
    ok(cudaFree(memory));
    assertEquals(cudaErrorInvalidValue, cudaMemcpy(memory, host, size, cudaMemcpyDefault));
  }

  @ParameterizedTest
  @CsvSource({"3, 4", "1, 100000", "1001, 900"})
  void stridedCopiesLeaveTheGapsAlone(int rows, int columns) {
    float[] sent = new float[(rows + 2) * columns];
    float[] expected = new float[(rows + 3) * columns];
    Arrays.fill(expected, -1);
    float[] back = expected.clone();
    for (int i = 0; i < rows * columns; i++) {
      sent[i / rows * (rows + 2) + i % rows] = i;
      expected[i / rows * (rows + 3) + i % rows] = i;
    }
    Pointer device = allocate(4L * (rows + 1) * columns);
    ok(cublasSetMatrix(rows, columns, 4, Pointer.to(sent), rows + 2, device, rows + 1));
    ok(
        cublasGetMatrixAsync_64(
            rows, columns, 4, device, rows + 1, Pointer.to(back), rows + 3, null));
    assertArrayEquals(expected, back);
  }

  @Test
  void vectorsHaveIncrementsOnBothSides() {
    Pointer device = upload(0, 0, 0, 0);
    ok(cublasSetVector(2, 4, host(1, 9, 2), 2, device, 3));
    assertHolds(device, 1, 0, 0, 2);
    float[] back = {7, 7, 7};
    ok(cublasGetVector(2, 4, device, 3, Pointer.to(back), 2));
    assertArrayEquals(new float[] {1, 7, 2}, back);
    assertEquals(CUBLAS_STATUS_INVALID_VALUE, cublasSetVector(2, 4, host(1, 2), 0, device, 1));
    assertEquals(
        CUBLAS_STATUS_MAPPING_ERROR, cublasGetMatrix(2, 2, 4, device, 2, Pointer.to(back), 1));
  }
}
