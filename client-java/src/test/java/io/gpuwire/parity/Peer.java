package io.gpuwire.parity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The programs of tests/parity: the mock server, and the C++ client. They end with this JVM. */
final class Peer {
  /** The kinds are those of tests/support/c_type.h. */
  record CType(char kind, int size, String name) {
    /** Whether it points to a pointer or to a CUdeviceptr, whose mangled name is y. */
    boolean receivesAddress() {
      return kind == 'A' || name.equals("Py");
    }
  }

  record Member(int offset, int size) {}

  /** Memory that the C++ client sees at {@link #sharedAddress}. */
  final ByteBuffer shared;

  final long sharedAddress;
  final String server;

  /** A C function that does nothing. */
  final long callbackAddress;

  private final Program mock = new Program("parity_server");
  private final Program client;
  private final Map<String, Map<String, Member>> layouts = new HashMap<>();

  Peer() throws IOException {
    Path file = Files.createTempFile("gpuwire-test", ".shared");
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      shared = channel.map(FileChannel.MapMode.READ_WRITE, 0, Image.BYTES);
      server = mock.read();
      client = new Program("parity_client", file.toString());
      sharedAddress = Long.parseLong(client.read());
      callbackAddress = Long.parseLong(client.read());
    } finally {
      Files.delete(file);
    }
  }

  /** The result and the parameters. Empty if the C++ client has no such function. */
  List<CType> signature(String function) {
    String[] words = client.ask("signature " + function).split(" ", -1);
    List<CType> types = new ArrayList<>();
    for (int i = 0; i + 2 < words.length; i += 3) {
      types.add(new CType(words[i].charAt(0), Integer.parseInt(words[i + 1]), words[i + 2]));
    }
    return types;
  }

  /** By JCuda's names, in which res.linear.desc is linear_desc. */
  Map<String, Member> layout(String struct) {
    return layouts.computeIfAbsent(
        struct,
        unused -> {
          String[] words = client.ask("layout " + struct).split(" ", -1);
          Map<String, Member> members = new HashMap<>();
          for (int i = 0; i + 2 < words.length; i += 3) {
            members.put(
                words[i].replace("res.", "").replace('.', '_'),
                new Member(Integer.parseInt(words[i + 1]), Integer.parseInt(words[i + 2])));
          }
          return members;
        });
  }

  void startSession() {
    client.ask("session " + server);
  }

  /** Gives the result if it is a string, and else the C++ client's last failure. */
  String call(String function) {
    return client.ask("call " + function);
  }

  /** Gives the requests since the last time. Those that follow get the responses of this step. */
  String take(long step) {
    return mock.ask(Long.toString(step));
  }

  private static final class Program {
    private final Process process;

    Program(String name, String... arguments) throws IOException {
      List<String> command = new ArrayList<>(List.of(arguments));
      command.add(0, TestServer.ROOT.resolve("tests").resolve(name).toString());
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    }

    String read() throws IOException {
      String line = process.inputReader(UTF_8).readLine();
      if (line == null) {
        throw new IOException("It has died: " + process.onExit().join());
      }
      return line;
    }

    String ask(String question) {
      try {
        process.outputWriter(UTF_8).append(question + "\n").flush();
        return read();
      } catch (IOException e) {
        throw new UncheckedIOException("No answer to: " + question, e);
      }
    }
  }
}
