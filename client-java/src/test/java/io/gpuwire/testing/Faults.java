package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasSetStream;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;

import java.io.IOException;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.cudaStream_t;

/** Sends the commands of tests/faults/faults.h, pipelined, on a stream of its own. */
public final class Faults {
  public static final float FAIL = -3000;
  public static final float POISON = -4000;

  public final cudaStream_t stream = newStream();
  private final cublasHandle handle = newBlas();
  private final Pointer vector = upload(1);

  /** Makes the commands' shape known in the current session. */
  public Faults() {
    TestServer.assumeOwnServer();
    ok(cublasSetStream(handle, stream));
    ok(send(1));
    ok(cudaStreamSynchronize(stream));
  }

  public int send(float command) {
    return cublasSscal(handle, 1, host(command), vector, 1);
  }

  /** The current session's worker, which this finds through a gate that is open. */
  public ProcessHandle worker(TestServer server) throws IOException {
    Gate gate = server.newGate();
    gate.release();
    ok(send(gate.blockCall()));
    return gate.awaitArrival();
  }
}
