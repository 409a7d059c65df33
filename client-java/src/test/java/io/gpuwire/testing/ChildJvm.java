package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A program in a JVM of its own, with the tests' class path. Closing it kills it. */
public final class ChildJvm implements AutoCloseable {
  private final Process process;
  private final Path output;

  /** {@code arguments} are the launcher's: any options, the main class and its arguments. */
  public ChildJvm(Map<String, String> environment, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    output = Files.createTempFile("gpuwire-test", ".log");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.matches("GPUWIRE_(?!TRANSPORT).*"));
    builder.environment().putAll(environment);
    process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  /** Asserts that it exits by itself with this status, and gives what it printed. */
  public String awaitExit(int expected) throws IOException {
    eventually("the JVM to exit", () -> !process.isAlive());
    String printed = Files.readString(output);
    assertEquals(expected, process.exitValue(), printed);
    return printed;
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(output);
  }
}
