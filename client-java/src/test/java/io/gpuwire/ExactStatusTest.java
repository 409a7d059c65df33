package io.gpuwire;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newTensor;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasSetMatrix;
import static jcuda.jcublas.JCublas2.cublasSgemm;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcudnn.JCudnn.cudnnAddTensor;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptor;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaEventCreateWithFlags;
import static jcuda.runtime.JCuda.cudaEventDestroy;
import static jcuda.runtime.JCuda.cudaEventDisableTiming;
import static jcuda.runtime.JCuda.cudaEventRecord;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.SessionFixture;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.cudaEvent_t;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipelining changes no status: a seeded run of good and bad calls is compared with calls=wait. */
class ExactStatusTest extends SessionFixture {
  /** Mostly repeats the same good calls. Now and then one argument is wrong. */
  private static final class Program {
    private final Random random;
    private final cublasHandle blas = newBlas();
    private final cublasHandle staleBlas = newBlas();
    private final cudnnHandle dnn = new cudnnHandle();
    private final cudnnTensorDescriptor source = newTensor(1, 2, 4, 4);
    private final cudnnTensorDescriptor target = newTensor(1, 2, 4, 4);
    private final Pointer a = allocate(1024);
    private final Pointer c = allocate(1024);
    private final Pointer freed = allocate(1024);
    private final Pointer floats = Pointer.to(new float[512]);
    private cudaEvent_t event = new cudaEvent_t();

    Program(long seed) {
      random = new Random(seed);
      ok(cudnnCreate(dnn));
      ok(cublasDestroy(staleBlas));
      ok(cudaFree(freed));
    }

    private <T> T either(T good, T bad) {
      return random.nextInt(10) == 0 ? bad : good;
    }

    /** For copies and memsets, whose bounds every backend checks. */
    private Pointer somewhere() {
      return either(
          a.withByteOffset(4L * random.nextInt(64)), either(a.withByteOffset(1000), freed));
    }

    int step() {
      return switch (random.nextInt(8)) {
        case 0 ->
            cublasSgemm(
                either(blas, staleBlas),
                either(CUBLAS_OP_N, 9),
                CUBLAS_OP_N,
                either(8, -1),
                8,
                8,
                host(random.nextFloat()),
                a,
                either(8, 7),
                a,
                8,
                host(0),
                c,
                either(8, 0));
        case 1 -> cudaMemset(somewhere(), random.nextInt(), either(256, 2048));
        case 2 -> cudaMemcpy(somewhere(), floats, either(256, 2048), cudaMemcpyHostToDevice);
        case 3 -> cublasSetMatrix(4, 4, 4, floats, either(4, 3), somewhere(), either(4, 0));
        case 4 ->
            cudnnSetTensor4dDescriptor(
                source, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, either(2, 3), either(4, 0), 4);
        case 5 -> cudnnAddTensor(dnn, host(1), either(source, null), a, host(0), target, c);
        case 6 -> either(true, false) ? cudaEventRecord(event, null) : cudaEventDestroy(event);
        default -> {
          event = new cudaEvent_t();
          yield cudaEventCreateWithFlags(event, either(cudaEventDisableTiming, 1 << 20));
        }
      };
    }
  }

  private static int[] statuses(long seed) {
    Program program = new Program(seed);
    int[] statuses = IntStream.range(0, 2000).map(i -> program.step()).toArray();
    ok(cudaDeviceSynchronize());
    return statuses;
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void statusesAreThoseOfWaitingCalls(long seed) {
    try (Session waiting = new Session(server.options().withCalls("wait"))) {
      int[] expected = within(waiting, () -> statuses(seed));
      assertArrayEquals(expected, statuses(seed));
      assertTrue(Arrays.stream(expected).filter(status -> status != 0).count() > 200);
      assertTrue(session.statistics().waits() < 1000, "most calls were pipelined");
    }
  }
}
