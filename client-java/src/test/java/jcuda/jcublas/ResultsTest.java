package jcuda.jcublas;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasCdotc;
import static jcuda.jcublas.JCublas2.cublasIsamax;
import static jcuda.jcublas.JCublas2.cublasIsamin_v2_64;
import static jcuda.jcublas.JCublas2.cublasSetPointerMode;
import static jcuda.jcublas.JCublas2.cublasSnrm2;
import static jcuda.jcublas.JCublas2.cublasSrotg;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.SessionFixture;
import java.nio.ByteBuffer;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

/** Results that follow the pointer mode. */
class ResultsTest extends SessionFixture {
  private static void assertInvalid(String detail, int status) {
    assertFails(CUBLAS_STATUS_INVALID_VALUE, detail, status);
  }

  @Test
  void heapArrayHasTheResultOnReturnSoEveryCallWaits() {
    cublasHandle blas = newBlas();
    Pointer x = upload(1, 2);
    Pointer y = upload(3, 4);
    for (int pass = 0; pass < 3; pass++) {
      float[] result = {7, 7, 7, 7};
      Pointer middle = Pointer.to(result).withByteOffset(4);
      assertEquals(1, waitsDuring(() -> ok(cublasCdotc(blas, 1, x, 1, y, 1, middle))));
      assertArrayEquals(new float[] {7, 11, -2, 7}, result);
    }
  }

  @Test
  void positionsHaveTheWidthOfTheirFunction() {
    cublasHandle blas = newBlas();
    Pointer x = upload(2, -9, 1);
    int[] narrow = {-1, -1};
    long[] wide = {-1, -1};
    ok(cublasIsamax(blas, 3, x, 1, Pointer.to(narrow)));
    ok(cublasIsamin_v2_64(blas, 3, x, 1, wide));
    assertArrayEquals(new int[] {2, -1}, narrow);
    assertArrayEquals(new long[] {3, -1}, wide);
  }

  @Test
  void rotgReadsAndWritesItsScalars() {
    float[] values = {3, 4, 0, 0};
    Pointer a = Pointer.to(values);
    ok(cublasSrotg(newBlas(), a, a.withByteOffset(4), a.withByteOffset(8), a.withByteOffset(12)));
    assertArrayEquals(new float[] {5, 1 / 0.6f, 0.6f, 0.8f}, values, 1e-5f);
  }

  @Test
  void resultOnTheDeviceIsPipelined() {
    cublasHandle blas = newBlas();
    Pointer x = upload(3, 4, 0, 0, 5, 12);
    Pointer result = upload(0);
    Pointer later = x.withByteOffset(16);
    ok(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    assertEquals(1, waitsDuring(() -> ok(cublasSnrm2(blas, 2, x, 1, result))));
    assertEquals(0, waitsDuring(() -> ok(cublasSnrm2(blas, 2, later, 1, result))));
    assertHolds(result, 13);
  }

  @Test
  void resultWithNowhereToGoIsRefused() {
    cublasHandle blas = newBlas();
    Pointer x = upload(3, 4);
    Pointer readOnly = Pointer.to(ByteBuffer.allocateDirect(4).asReadOnlyBuffer());
    assertInvalid("read-only", cublasSnrm2(blas, 2, x, 1, readOnly));
    assertInvalid("overrun result", cublasCdotc(blas, 1, x, 1, x, 1, host(0)));
    assertInvalid("overrun result", cublasIsamin_v2_64(blas, 2, x, 1, new long[0]));
    assertInvalid("result is a device pointer", cublasSnrm2(blas, 2, x, 1, x));
    assertInvalid("result is null", cublasSnrm2(blas, 2, x, 1, new Pointer()));
    ok(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    assertInvalid("result points to host", cublasSnrm2(blas, 2, x, 1, host(0)));
    assertInvalid("result points to host", cublasIsamin_v2_64(blas, 2, x, 1, new long[1]));
  }
}
