package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A place where the fault library stops a stream or a call until the test releases it. */
public record Gate(Path folder, int number) {
  /** The command that stops the handle's stream here. */
  public float holdStream() {
    return -1000 - number;
  }

  /** The command that stops the call itself here. */
  public float blockCall() {
    return -2000 - number;
  }

  /** Waits until a worker has arrived, and gives its process. */
  public ProcessHandle awaitArrival() throws IOException {
    Path held = folder.resolve("held-" + number);
    eventually("gate " + number, () -> held.toFile().length() > 0);
    return ProcessHandle.of(Long.parseLong(Files.readString(held).split("\\s", 2)[0]))
        .orElseThrow();
  }

  public void release() throws IOException {
    Files.createFile(folder.resolve("release-" + number));
  }
}
