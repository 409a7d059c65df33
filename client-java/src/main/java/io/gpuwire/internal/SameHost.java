package io.gpuwire.internal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.protobuf.ByteString;
import io.gpuwire.proto.v1.Feature;
import io.gpuwire.proto.v1.SharedMemoryRequest;
import io.gpuwire.proto.v1.SharedMemoryResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.SecureRandom;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Moves a new session to shared memory, if both sides see the same (docs/same-host.md). */
final class SameHost {
  /** Sends a request on the Run stream, and gives its response. */
  interface Exchange {
    SharedMemoryResponse ask(SharedMemoryRequest request) throws Unreachable;
  }

  private record Opened(SessionFile file, Doorbell doorbell) {}

  static final boolean IS_POSSIBLE = System.getProperty("os.name", "").equals("Linux");

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9-]{1,255}");

  private SameHost() {}

  /** Throws {@link IOException} with the reason if the session stays on gRPC. */
  static Rings join(CallStream stream, String directory, Exchange server)
      throws IOException, Unreachable {
    if (!IS_POSSIBLE) {
      throw new IOException("only a client on Linux has it");
    }
    if (!stream.welcomed().join().getFeaturesList().contains(Feature.FEATURE_SHARED_MEMORY)) {
      throw new IOException("the server offers none");
    }
    SharedMemoryResponse offer =
        unlessRefused(server.ask(SharedMemoryRequest.getDefaultInstance()));
    byte[] proof = new byte[SessionFile.PROOF_BYTES];
    Opened opened;
    try {
      opened = Waiting.aside("gpuwire-mapping", () -> open(directory, offer, proof)).join();
    } catch (CompletionException e) {
      server.ask(SharedMemoryRequest.getDefaultInstance());
      throw new IOException(
          "the server's offer cannot be opened in "
              + directory
              + ", which "
              + Settings.describe("shm_dir")
              + " names: "
              + e.getCause().getMessage(),
          e);
    }
    try {
      unlessRefused(
          server.ask(
              SharedMemoryRequest.newBuilder()
                  .setProof(ByteString.copyFrom(proof))
                  .setDoorbell(true)
                  .build()));
    } catch (IOException | Unreachable e) {
      opened.file().close();
      opened.doorbell().close();
      throw e;
    }
    return new Rings(stream, opened.file(), opened.doorbell());
  }

  private static SharedMemoryResponse unlessRefused(SharedMemoryResponse response)
      throws IOException {
    if (!response.getRefusal().isEmpty()) {
      throw new IOException("the server refuses: " + response.getRefusal());
    }
    return response;
  }

  /** Fills {@code proof}, and shows it in the file and at the doorbell. */
  private static Opened open(String directory, SharedMemoryResponse offer, byte[] proof)
      throws IOException {
    Path folder = find(Path.of(directory), offer.getFolder(), BasicFileAttributes::isDirectory);
    Path path = find(folder, offer.getFile(), BasicFileAttributes::isRegularFile);
    Path bell = find(folder, "bell", BasicFileAttributes::isOther);
    SessionFile file = new SessionFile(path, offer.getProof().asReadOnlyByteBuffer());
    try {
      new SecureRandom().nextBytes(proof);
      file.writeProof(proof);
      return new Opened(file, new Doorbell(bell, proof));
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Its messages leave the name out, which is a secret. */
  private static Path find(Path folder, String name, Predicate<BasicFileAttributes> isRightKind)
      throws IOException {
    if (!NAME.matcher(name).matches()) {
      throw new IOException("it has a name that is not letters, digits and hyphens");
    }
    Path path = folder.resolve(name);
    if (!Files.exists(path, NOFOLLOW_LINKS)) {
      throw new IOException("it is not there");
    }
    if (!isRightKind.test(Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS))) {
      throw new IOException("it is a link, or another wrong kind of file");
    }
    return path;
  }
}
