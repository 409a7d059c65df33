package io.gpuwire.internal;

import io.gpuwire.proto.v1.Hello;
import io.gpuwire.proto.v1.Receipt;
import io.gpuwire.proto.v1.RunRequest;
import io.gpuwire.proto.v1.RunResponse;
import io.gpuwire.proto.v1.Welcome;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Instant;

/** The Run stream, as its link sees it. */
record RunPeer(CallStream calls) implements Link.Peer<RunRequest, RunResponse> {
  @Override
  public Metadata headers() {
    return new Metadata();
  }

  @Override
  public RunRequest wrap(Receipt receipt, boolean first) {
    RunRequest.Builder request = RunRequest.newBuilder().setReceipt(receipt);
    if (first) {
      Welcome welcome = calls.welcomed().join();
      request.setHello(
          Hello.newBuilder()
              .setMinVersion(welcome.getVersion())
              .setMaxVersion(welcome.getVersion())
              .setResume(welcome.getToken()));
    }
    return request.build();
  }

  @Override
  public int sizeOf(RunResponse response) {
    return response.getSerializedSize();
  }

  @Override
  public Receipt receive(RunResponse response) {
    if (response.hasReceipt()) {
      return response.getReceipt();
    }
    calls.receiveOnLink(response);
    return null;
  }

  @Override
  public void onDraining(long millisLeft) {
    calls.draining.complete(Instant.now().plusMillis(millisLeft));
  }

  @Override
  public void onEnd(Status status) {
    calls.onEnd(status);
  }
}
