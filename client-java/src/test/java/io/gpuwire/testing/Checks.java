package io.gpuwire.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.Session;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Assertions and waits that many tests share. */
public final class Checks {
  /** Only a test that is about to fail ever waits this long. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  private Checks() {}

  /** Asserts that a call has succeeded. */
  public static void ok(int status) {
    assertEquals(0, status, Session::lastErrorDetail);
  }

  public static void assertContains(String part, String text) {
    assertTrue(text.contains(part), () -> "\"" + part + "\" is not in: " + text);
  }

  /** Asserts a call's status, and a part of what the client says about it. */
  public static void assertFails(int expected, String detail, int status) {
    assertEquals(expected, status, Session::lastErrorDetail);
    assertContains(detail, Session.lastErrorDetail());
  }

  public static void eventually(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() - start < PATIENCE.toNanos(), "Still waiting for " + what);
      LockSupport.parkNanos(5_000_000);
    }
  }

  /** Gives the lines that the action, or any thread meanwhile, wrote to standard error. */
  public static List<String> logOf(Runnable action) {
    PrintStream original = System.err;
    ByteArrayOutputStream captured = new ByteArrayOutputStream();
    System.setErr(new PrintStream(captured, true, UTF_8));
    try {
      action.run();
    } finally {
      System.setErr(original);
    }
    return captured.toString(UTF_8).lines().toList();
  }
}
