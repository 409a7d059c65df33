package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process of tests/integration/faulty_proxy.cc in front of a server. */
public final class FaultyProxy implements AutoCloseable {
  private final Path folder;
  private final Path output;
  private final Process process;

  public FaultyProxy(TestServer server, Path folder) throws IOException {
    this.folder = folder;
    this.output = folder.resolve("output");
    String port = server.address().substring(server.address().lastIndexOf(':') + 1);
    String program = TestServer.ROOT.resolve("tests/faulty_proxy").toString();
    process =
        new ProcessBuilder(program, port, folder.toString())
            .redirectOutput(output.toFile())
            .start();
    eventually("the proxy", () -> output.toFile().length() > 0);
  }

  public String address() throws IOException {
    return "127.0.0.1:" + Files.readAllLines(output).get(0);
  }

  public int cuts() throws IOException {
    return Files.readAllLines(output).size() - 1;
  }

  public void start(String fault) throws IOException {
    Files.createFile(folder.resolve(fault));
  }

  public void stop(String fault) throws IOException {
    Files.delete(folder.resolve(fault));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
