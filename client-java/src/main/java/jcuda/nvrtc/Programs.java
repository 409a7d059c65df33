package jcuda.nvrtc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuwire.internal.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The calls of one of {@link JNvrtc}'s methods, which takes several. */
record Programs(String function, nvrtcProgram program) {
  // As in nvrtc_program.proto.
  static final int SOURCE = 1;
  static final int HEADER = 2;
  static final int FILE = 3;
  static final int LOG = 1;
  static final int PTX = 2;
  static final int CUBIN = 3;
  static final int LTO_IR = 4;
  static final int OPTIX_IR = 5;
  private static final int PIECE = 1 << 20;

  Result invalid(String detail) {
    return Result.failure(function, nvrtcResult.NVRTC_ERROR_INVALID_INPUT, detail);
  }

  Result send(int kind, String name, byte[] text) {
    for (int offset = 0; ; offset += PIECE) {
      int size = Math.min(PIECE, text.length - offset);
      byte[] piece = Arrays.copyOfRange(text, offset, offset + size);
      Result result = JNvrtc.addText(function, program, kind, name, offset, size, piece);
      if (!result.succeeded() || offset + size == text.length) {
        return result;
      }
    }
  }

  Result compile(List<String> options) {
    StringBuilder joined = new StringBuilder();
    options.forEach(option -> joined.append(option).append('\0'));
    byte[] bytes = joined.toString().getBytes(UTF_8);
    String folder = Path.of("").toAbsolutePath().toString();
    LocalHeaders headers = new LocalHeaders(program.name, options);
    String refused = "";
    Result step =
        JNvrtc.compileProgram(
            function, program, folder.startsWith("/") ? folder : "/", bytes.length, bytes);
    while (step.succeeded() && !step.returned().asString().isEmpty()) {
      Path wanted = existingFile(step.returned().asString());
      Result sent = Result.SUCCESS;
      if (wanted != null && headers.allows(wanted)) {
        sent = sendFile(wanted);
      } else if (wanted != null) {
        refused = wanted + " is not sent to the server, unless -I names its folder";
      }
      step = JNvrtc.resumeCompilation(function, program, !sent.succeeded());
      if (!sent.succeeded()) {
        return sent;
      }
    }
    return step.status() == nvrtcResult.NVRTC_ERROR_COMPILATION
        ? Result.failure(function, step.status(), refused)
        : step;
  }

  /** Hands an output to {@code taker}, if it has no more than {@code room} bytes. */
  Result read(int output, int room, Consumer<byte[]> taker) {
    long[] size = new long[1];
    Result result = JNvrtc.getOutputSize(function, program, output, size);
    if (size[0] < 0 || size[0] > room) {
      return invalid("the array has " + room + " bytes, but needs " + size[0]);
    }
    byte[] bytes = new byte[(int) size[0]];
    for (int offset = 0; result.succeeded() && offset < bytes.length; offset += PIECE) {
      byte[] piece = new byte[Math.min(PIECE, bytes.length - offset)];
      result = JNvrtc.readOutput(function, program, output, offset, piece.length);
      result.returned().copyTo(piece);
      System.arraycopy(piece, 0, bytes, offset, piece.length);
    }
    if (result.succeeded()) {
      taker.accept(bytes);
    }
    return result;
  }

  /** Null if there is none, or if it is the source, which the server has. */
  private Path existingFile(String path) {
    try {
      return !path.equals(program.name) && Files.isRegularFile(Path.of(path))
          ? Path.of(path)
          : null;
    } catch (InvalidPathException e) {
      return null;
    }
  }

  private Result sendFile(Path file) {
    try {
      return send(FILE, "", Files.readAllBytes(file));
    } catch (IOException e) {
      return Result.SUCCESS; // The compiler goes on to the next folder, or reports it.
    }
  }
}
