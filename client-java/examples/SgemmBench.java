import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaMemcpyKind;

/**
 * The work of tests/benchmarks, in Java. It prints its process id, and answers each line "WORK
 * SECONDS" of its input with the figures and "ok", or with "failed" and the reason.
 */
public final class SgemmBench {
  private SgemmBench() {}

  public static void main(String[] args) throws IOException {
    boolean small = args.length == 1 && args[0].equals("small");
    if (args.length > 0 && !small) {
      throw new IllegalArgumentException("Usage: echo WORK SECONDS | java SgemmBench [small]");
    }
    System.out.println(ProcessHandle.current().pid());
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    JCudnn.setExceptionsEnabled(true);
    Map<String, DoubleFunction<String>> works = new HashMap<>();
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    int status = 0;
    String line;
    while ((line = input.readLine()) != null && !line.startsWith("quit")) {
      try {
        String[] words = line.split(" ", 2);
        var work = works.computeIfAbsent(words[0], name -> prepare(name, small));
        System.out.println(work.apply(Double.parseDouble(words[1])) + " ok");
      } catch (RuntimeException e) {
        System.out.println("failed " + e.toString().replace('\n', ' '));
        status = 1;
      }
    }
    System.exit(status);
  }

  /** Makes a work's operands. The result times a turn of so many seconds, and checks it. */
  private static DoubleFunction<String> prepare(String name, boolean small) {
    int calls = small ? 200 : 10_000;
    int bytes = (small ? 4 : 256) << 20;
    return switch (name) {
      case "device" -> seconds -> deviceName();
      case "queued" -> new BenchProduct(64, calls)::queued;
      case "distinct" -> new BenchProduct(64, calls)::distinct;
      case "launches" -> new BenchLaunches()::time;
      case "readback" -> new BenchProduct(64, 1)::readBack;
      case "large" -> new BenchProduct(small ? 256 : 4096, 10)::large;
      case "request" -> new BenchRequest(small ? 1 : 8, small ? 5 : 64)::time;
      case "pageable" -> new BenchCopies(bytes, false)::time;
      case "pinned" -> new BenchCopies(bytes, true)::time;
      default -> throw new IllegalArgumentException("there is no work called " + name);
    };
  }

  private static String deviceName() {
    cudaDeviceProp properties = new cudaDeviceProp();
    JCuda.cudaGetDeviceProperties(properties, 0);
    return properties.getName();
  }

  /** Runs the body for so many seconds, at least once. Returns the mean seconds of a run. */
  static double repeat(double seconds, Runnable body) {
    long start = System.nanoTime();
    for (int runs = 1; ; runs++) {
      body.run();
      double taken = (System.nanoTime() - start) / 1e9;
      if (taken >= seconds) {
        return taken / runs;
      }
    }
  }

  static String figure(String name, double value) {
    return String.format(Locale.ROOT, " %s %.6f", name, value);
  }

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalStateException(otherwise);
    }
  }

  /** Device memory that lasts as long as the process. */
  static Pointer onDevice(long bytes) {
    Pointer memory = new Pointer();
    JCuda.cudaMalloc(memory, bytes);
    return memory;
  }

  static Pointer onDevice(float[] values) {
    Pointer memory = onDevice(bytes(values.length));
    upload(values, memory);
    return memory;
  }

  static void upload(float[] values, Pointer to) {
    JCuda.cudaMemcpy(
        to, Pointer.to(values), bytes(values.length), cudaMemcpyKind.cudaMemcpyHostToDevice);
  }

  /** Fills the array with the last values of a device array that has so many. */
  static void downloadLast(Pointer from, int count, float[] values) {
    JCuda.cudaMemcpy(
        Pointer.to(values),
        from.withByteOffset(bytes(count - values.length)),
        bytes(values.length),
        cudaMemcpyKind.cudaMemcpyDeviceToHost);
  }

  static long bytes(int floats) {
    return (long) floats * Sizeof.FLOAT;
  }
}
