package io.gpuwire.internal;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.host;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.JCublas2.cublasSscal_v2_64;
import static jcuda.jcudnn.JCudnn.cudnnSetTensorNdDescriptorEx;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaError.cudaErrorNoDevice;
import static jcuda.runtime.cudaError.cudaErrorUnknown;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.google.protobuf.ByteString;
import io.gpuwire.Options;
import io.gpuwire.Session;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.Feature;
import io.gpuwire.proto.v1.Limits;
import io.gpuwire.proto.v1.Reply;
import io.gpuwire.proto.v1.RunRequest;
import io.gpuwire.proto.v1.RunResponse;
import io.gpuwire.proto.v1.SharedMemoryResponse;
import io.gpuwire.proto.v1.Welcome;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the client sends and accepts, seen from a server that the test scripts. */
class MockServerTest {
  private static final Welcome WELCOME =
      Welcome.newBuilder()
          .setVersion(1)
          .setLimits(
              Limits.newBuilder()
                  .setMaxRequestBytes(64)
                  .setCallWindowBytes(1 << 20)
                  .setInlineBytes(1024)
                  .setChunkBytes(1024))
          .build();

  private final List<Call> calls = Collections.synchronizedList(new ArrayList<>());
  private final List<RunRequest> preamble = Collections.synchronizedList(new ArrayList<>());
  private SharedMemoryResponse offer;
  private Options options = new Options(null, "grpc", "wait");
  private io.grpc.Server server;
  private Session session;
  private Session.Scope scope;

  /** Refuses the session with {@code status}, or else welcomes it and lets every call succeed. */
  private void connect(Status status, Welcome welcome) throws IOException {
    ServerServiceDefinition service =
        ServerServiceDefinition.builder(CallStream.RUN.getServiceName())
            .addMethod(CallStream.RUN, (stream, headers) -> serve(stream, status, welcome))
            .build();
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(service)
            .build()
            .start();
    session = new Session(options.withServer("127.0.0.1:" + server.getPort()));
    scope = session.enter();
  }

  private ServerCall.Listener<RunRequest> serve(
      ServerCall<RunRequest, RunResponse> stream, Status status, Welcome welcome) {
    stream.request(Integer.MAX_VALUE);
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(RunRequest request) {
        if (!status.isOk()) {
          stream.close(status, new Metadata());
        } else if (request.hasHello()) {
          preamble.add(request);
          stream.sendHeaders(new Metadata());
          stream.sendMessage(RunResponse.newBuilder().setWelcome(welcome).build());
        } else if (request.hasSharedMemory()) {
          preamble.add(request);
          stream.sendMessage(RunResponse.newBuilder().setSharedMemory(offer).build());
        } else {
          calls.addAll(request.getCallsList());
          stream.sendMessage(
              RunResponse.newBuilder()
                  .addReplies(Reply.newBuilder().setCall(request.getFirstSequence()))
                  .build());
        }
      }
    };
  }

  @AfterEach
  void stop() {
    scope.close();
    session.close();
    server.shutdownNow();
  }

  private void assertSent(String hex, int status) {
    ok(status);
    assertEquals(
        hex.replace(" ", ""),
        HexFormat.of().formatHex(calls.get(calls.size() - 1).getRequest().toByteArray()));
  }

  @Test
  void versionMismatchGivesTheServersMessage() throws IOException {
    String message = "this server speaks protocol versions 7 to 9, and the client 1 to 1";
    connect(Status.FAILED_PRECONDITION.withDescription(message), WELCOME);
    assertFails(cudaErrorNoDevice, message, cudaDeviceSynchronize());
  }

  @Test
  void versionThatWasNotOfferedIsRefused() throws IOException {
    connect(Status.OK, WELCOME.toBuilder().setVersion(7).build());
    assertFails(cudaErrorNoDevice, "protocol version 7", cudaDeviceSynchronize());
  }

  @ParameterizedTest
  @CsvSource({"grpc, 0", "auto, 1"})
  void sharedMemoryIsNotAskedForUnlessBothListIt(String transport, int listed) throws IOException {
    options = options.withTransport(transport);
    connect(Status.OK, WELCOME);
    assertSent("", cudaDeviceSynchronize());
    assertEquals(1, preamble.size());
    assertEquals(
        listed,
        preamble.get(0).getHello().getFeaturesList().stream()
            .filter(Feature.FEATURE_SHARED_MEMORY::equals)
            .count());
  }

  @ParameterizedTest
  @CsvSource({
    "real, ../real/whole, 0, letters",
    "'..', whole, 0, letters",
    "'', whole, 0, letters",
    "link, whole, 0, link",
    "real, link, 0, link",
    "real, missing, 0, not there",
    "real, whole, 1, not the worker's",
    "real, short, 0, too short"
  })
  void aBadOfferIsDeclinedAndNothingIsWritten(
      String folder, String file, byte proof, String reason, @TempDir Path root)
      throws IOException {
    Path real = Files.createDirectory(root.resolve("real"));
    byte[] zeros = new byte[SessionFile.FIXED_BYTES];
    Path whole = Files.write(real.resolve("whole"), zeros);
    Path cut = Files.write(real.resolve("short"), new byte[64]);
    Files.createSymbolicLink(root.resolve("link"), real);
    Files.createSymbolicLink(real.resolve("link"), whole);
    offer =
        SharedMemoryResponse.newBuilder()
            .setFolder(folder)
            .setFile(file)
            .setProof(ByteString.copyFrom(ByteBuffer.allocate(32).put(31, proof)))
            .build();
    options = options.withTransport("shm").withShmDir(root.toString());
    try (ServerSocketChannel bell = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      bell.bind(UnixDomainSocketAddress.of(real.resolve("bell"))).configureBlocking(false);
      connect(Status.OK, WELCOME.toBuilder().addFeatures(Feature.FEATURE_SHARED_MEMORY).build());
      assertFails(cudaErrorNoDevice, reason, cudaDeviceSynchronize());
      assertNull(bell.accept());
    }
    assertEquals(3, preamble.size());
    assertEquals(ByteString.EMPTY, preamble.get(2).getSharedMemory().getProof());
    assertArrayEquals(zeros, Files.readAllBytes(whole));
    assertArrayEquals(new byte[64], Files.readAllBytes(cut));
  }

  @Test
  void aRefusalLeavesTheSessionOnGrpc() throws IOException {
    offer = SharedMemoryResponse.newBuilder().setRefusal("no room").build();
    options = options.withTransport("auto");
    connect(Status.OK, WELCOME.toBuilder().addFeatures(Feature.FEATURE_SHARED_MEMORY).build());
    assertSent("", cudaDeviceSynchronize());
    assertEquals("grpc", session.transport());
    assertEquals(2, preamble.size());
  }

  @Test
  void requestsAreCanonical() throws IOException {
    connect(Status.OK, WELCOME);
    Pointer address = new Pointer().withByteOffset(300);
    assertSent("", cudaMemset(new Pointer(), 0, 0));
    assertSent("08ac02 10ffffffffffffffffff01 1805", cudaMemset(address, -1, 5));
    assertSent(
        "08ac02 1202 0709 1802",
        cudaMemcpy(address, Pointer.to(new byte[] {7, 9}), 2, cudaMemcpyDefault));
    assertSent(
        "0801 1001 2006 2a06 0a04 0000803f 30ac02 3801",
        cublasSscal_v2_64(new cublasHandle(), 3, host(1), address, -1));
    assertSent("0801", cublasSscal(new cublasHandle(), 0, new Pointer(), new Pointer(), 0));
    assertSent(
        "2002 2a03 ac02 00", cudnnSetTensorNdDescriptorEx(null, 0, 0, 2, new int[] {300, 0, 5}));
  }

  @Test
  void oversizedRequestIsRefusedAndTheSessionGoesOn() throws IOException {
    connect(Status.OK, WELCOME);
    Pointer address = new Pointer().withByteOffset(256);
    assertFails(
        cudaErrorInvalidValue,
        "the server accepts 64",
        cudaMemcpy(address, Pointer.to(new byte[100]), 100, cudaMemcpyDefault));
    assertSent("", cudaDeviceSynchronize());
  }

  @Test
  void downloadWithoutItsBytesFails() throws IOException {
    connect(Status.OK, WELCOME);
    assertFails(
        cudaErrorUnknown,
        "0 bytes instead of 4",
        cudaMemcpy(host(0), new Pointer().withByteOffset(256), 4, cudaMemcpyDefault));
  }
}
