package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
    if (System.getenv("GPUWIRE_TEST_SERVER") == null) { // Else they say how to reach that.
      builder.environment().keySet().removeIf(name -> name.matches("GPUWIRE_(?!TRANSPORT).*"));
    }
    builder.environment().putAll(environment);
    process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  /** Asserts that it exits by itself with this status, and gives what it printed. */
  public String awaitExit(int expected) throws IOException {
    eventually("the JVM to exit", () -> !process.isAlive());
    String printed = output();
    assertEquals(expected, process.exitValue(), printed);
    return printed;
  }

  /** What it has printed so far. */
  public String output() {
    try {
      return Files.readString(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for a whole line that starts with these words, and gives the rest of it. */
  public String awaitLine(String words) {
    Pattern line = Pattern.compile("(?m)^" + Pattern.quote(words) + "(.*)\\R");
    eventually(words, () -> line.matcher(output()).find() || !process.isAlive());
    Matcher found = line.matcher(output());
    assertTrue(found.find(), this::output);
    return found.group(1);
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(output);
  }
}
