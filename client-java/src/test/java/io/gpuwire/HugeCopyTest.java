package io.gpuwire;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

/** A copy that no int can measure, from one array. */
class HugeCopyTest {
  private static final long MIB = 1 << 20;
  private static final long SIZE = 3072 * MIB;

  /** Its argument is the gateway's process id. */
  static final class Program {
    private Program() {}

    public static void main(String[] arguments) throws IOException {
      long small = peakBytesDuring(arguments[0], () -> copyBothWays(128 * MIB));
      long huge = peakBytesDuring(arguments[0], () -> copyBothWays(SIZE));
      System.out.printf(
          "The gateway's peak: %d MiB with 128 MiB, %d MiB with 3 GiB%n", small / MIB, huge / MIB);
      assertTrue(small > 0 && huge < small + 64 * MIB);
    }
  }

  @Test
  void threeGibibytesGoBothWaysAndTheGatewayDoesNotGrow() throws IOException {
    long needed = (TestServer.BACKEND.equals("cpu") ? 2 : 1) * SIZE + 1024 * MIB;
    long limit =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    assumeTrue(
        Math.min(limit, procBytes("meminfo", "MemAvailable")) >= needed,
        "It needs " + needed / MIB + " MiB of memory");
    try (TestServer server = new TestServer();
        ChildJvm jvm =
            new ChildJvm(
                Map.of("GPUWIRE_SERVER", server.address()),
                "-XX:+UseSerialGC",
                "-Xmx3500m",
                "-Xmn100m",
                Program.class.getName(),
                Long.toString(server.pid()))) {
      System.out.print(jvm.awaitExit(0));
    }
  }

  private static long element(int index) {
    return (index + 1L) * 0x9e3779b97f4a7c15L;
  }

  private static void copyBothWays(long size) {
    long[] host = new long[(int) (size / Long.BYTES)];
    Arrays.setAll(host, HugeCopyTest::element);
    Pointer device = allocate(size);
    ok(cudaMemcpy(device, Pointer.to(host), size, cudaMemcpyHostToDevice));
    long[] last = new long[1];
    ok(cudaMemcpy(Pointer.to(last), device.withByteOffset(size - 8), 8, cudaMemcpyDeviceToHost));
    assertEquals(element(host.length - 1), last[0]);

    Arrays.fill(host, 0);
    ok(cudaMemcpy(Pointer.to(host), device, size, cudaMemcpyDeviceToHost));
    int right = 0;
    while (right < host.length && host[right] == element(right)) {
      right++;
    }
    assertEquals(host.length, right, "elements before the first wrong one");
    ok(cudaFree(device));
  }

  /** Some kernels keep no high-water mark, so this samples too. */
  private static long peakBytesDuring(String process, Runnable body) throws IOException {
    CompletableFuture<Void> running = CompletableFuture.runAsync(body);
    long peak = 0;
    do {
      LockSupport.parkNanos(10_000_000);
      peak = Math.max(peak, procBytes(process + "/status", "VmRSS"));
    } while (!running.isDone());
    running.join();
    return Math.max(peak, procBytes(process + "/status", "VmHWM"));
  }

  /** A line of a file in /proc, which counts in KiB. Zero if it is missing. */
  private static long procBytes(String file, String name) throws IOException {
    return Files.readAllLines(Path.of("/proc", file)).stream()
        .filter(line -> line.startsWith(name + ":"))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
