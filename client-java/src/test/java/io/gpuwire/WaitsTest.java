package io.gpuwire;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newTensor;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasSaxpy;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcudnn.JCudnn.cudnnDestroyTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnGetTensorSizeInBytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;

/** Which calls wait. */
class WaitsTest extends SessionFixture {
  @Test
  void loopThatWalksThroughABufferDoesNotWait() {
    cublasHandle blas = newBlas();
    float[] ones = new float[400];
    Arrays.fill(ones, 1);
    Pointer x = upload(ones);
    ok(cublasSscal(blas, 4, host(0), x, 1));
    Runnable walk =
        () ->
            IntStream.range(1, 100)
                .forEach(i -> ok(cublasSscal(blas, 4, host(i), x.withByteOffset(16L * i), 1)));
    assertEquals(0, waitsDuring(walk));
    assertArrayEquals(new float[] {98, 99, 99, 99, 99}, download(x.withByteOffset(4 * 395), 5));
  }

  @Test
  void descriptorsMadeAnewInEachPassDoNotWait() {
    Runnable pass =
        () -> {
          cudnnTensorDescriptor tensor = newTensor(2, 3, 4, 5);
          long[] size = {0};
          ok(cudnnGetTensorSizeInBytes(tensor, size));
          assertEquals(480, size[0]);
          ok(cudnnDestroyTensorDescriptor(tensor));
        };
    assertEquals(4, waitsDuring(pass));
    long calls = session.statistics().calls();
    assertEquals(0, waitsDuring(pass));
    assertEquals(3, session.statistics().calls() - calls, "the query is answered from memory");
  }

  @Test
  void moreCallsThanTheWindowHoldsAllRunInOrder() {
    cublasHandle blas = newBlas();
    Pointer one = upload(1);
    Pointer sum = upload(0);
    Runnable add =
        () ->
            IntStream.range(0, 60_000)
                .forEach(i -> ok(cublasSaxpy(blas, 1, host(1), one, 1, sum, 1)));
    assertEquals(1, waitsDuring(add));
    assertHolds(sum, 60_000);
  }

  @Test
  void pipelinedCallRunsWithoutALaterCall() throws IOException {
    Faults faults = new Faults();
    Gate gate = server.newGate();
    assertEquals(0, waitsDuring(() -> ok(faults.send(gate.blockCall()))));
    assertTrue(gate.awaitArrival().isAlive());
    gate.release();
  }

  @Test
  void everyCallWaitsIfAskedTo() {
    try (Session waiting = new Session(server.options().withCalls("wait"))) {
      within(waiting, () -> List.of(newTensor(1, 1, 1, 1), newTensor(1, 1, 1, 1)));
      assertEquals(new Statistics(4, 4, 0, 1), waiting.statistics());
    }
  }
}
