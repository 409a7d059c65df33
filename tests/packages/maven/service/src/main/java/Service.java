import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;

/** Uses its own gRPC and gpuwire's in one JVM. */
public final class Service {
  private Service() {}

  public static void main(String[] args) {
    ManagedChannel channel =
        Grpc.newChannelBuilder(System.getenv("GPUWIRE_SERVER"), InsecureChannelCredentials.create())
            .build();
    HealthCheckRequest request = HealthCheckRequest.getDefaultInstance();
    System.out.println(
        HealthGrpc.newBlockingStub(channel).check(request).getStatus()
            + ", and the length is "
            + Vectors.length(3, 4));
    channel.shutdownNow();
  }
}
