package io.gpuwire;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.logOf;
import static io.gpuwire.testing.Checks.ok;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_NOT_INITIALIZED;
import static jcuda.runtime.JCuda.cudaGetDeviceCount;
import static jcuda.runtime.JCuda.cudaGetErrorString;
import static jcuda.runtime.cudaError.cudaErrorNoDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import jcuda.JCudaVersion;
import jcuda.jcublas.cublasHandle;
import jcuda.jcudnn.cudnnHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings, and servers that are not there. */
class ConnectingTest {
  private static int countDevices(Session session) {
    return SessionFixture.within(session, () -> cudaGetDeviceCount(new int[1]));
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static void assertNoServer(Session session, String address) {
    List<String> log =
        logOf(
            () -> {
              assertFails(cudaErrorNoDevice, address, countDevices(session));
              assertEquals(
                  CUBLAS_STATUS_NOT_INITIALIZED,
                  SessionFixture.within(session, () -> cublasCreate(new cublasHandle())));
              assertEquals(
                  CUDNN_STATUS_NOT_INITIALIZED,
                  SessionFixture.within(session, () -> cudnnCreate(new cudnnHandle())));
              assertFalse(SessionFixture.within(session, JCudaVersion::isAvailable));
              assertEquals(
                  "no device",
                  SessionFixture.within(session, () -> cudaGetErrorString(cudaErrorNoDevice)));
            });
    assertEquals(1, log.size(), log::toString);
    assertContains(address, log.get(0));
    assertContains("GPUWIRE_SERVER", log.get(0));
  }

  @Test
  void refusedConnectionIsLoggedOnceAndTriedAgain() throws IOException {
    String address;
    try (ServerSocket socket = listen()) {
      address = "127.0.0.1:" + socket.getLocalPort();
    }
    try (Session session = new Session(new Options().withServer(address))) {
      assertNoServer(session, address);
      try (TestServer late = new TestServer(address)) {
        assertEquals(address, late.address());
        assertEquals(List.of(), logOf(() -> eventually("a second attempt", session::connect)));
        assertEquals(TestServer.BACKEND, session.backend());
        ok(countDevices(session));
        assertEquals(List.of(), logOf(session::close));
      }
    }
  }

  @Test
  void socketThatNeverAnswersIsNoServer() throws IOException {
    try (ServerSocket socket = listen()) {
      String address = "127.0.0.1:" + socket.getLocalPort();
      try (Session session = new Session(new Options().withServer(address))) {
        assertNoServer(session, address);
        assertContains("no answer", Session.lastErrorDetail());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "nowhere, auto, auto, GPUWIRE_SERVER",
    "127.0.0.1:70000, auto, auto, GPUWIRE_SERVER",
    ", pigeon, auto, GPUWIRE_TRANSPORT",
    ", grpc, never, GPUWIRE_CALLS"
  })
  void badSettingIsNamed(String server, String transport, String calls, String detail) {
    String address = server == null ? TestServer.shared().address() : server;
    try (Session session = new Session(new Options(address, transport, calls))) {
      assertFails(cudaErrorNoDevice, detail, countDevices(session));
    }
  }

  @Test
  void propertyOverridesEnvironment() throws IOException {
    String property = "-Dgpuwire.server=" + TestServer.shared().address();
    try (ChildJvm jvm = new ChildJvm(Map.of("GPUWIRE_SERVER", "nowhere"), property, "Hello")) {
      assertEquals("Hello from the GPU", jvm.awaitExit(0).strip());
    }
  }
}
