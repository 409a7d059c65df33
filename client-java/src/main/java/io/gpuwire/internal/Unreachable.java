package io.gpuwire.internal;

/** The worker cannot be reached. The cause has been logged, once. */
final class Unreachable extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean lost;

  private Unreachable(String detail, boolean lost) {
    super(detail, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.lost = lost;
  }

  /** No session could be opened. A later call may have more luck. */
  static Unreachable noServer(String detail) {
    return new Unreachable(detail, /* lost= */ false);
  }

  /** The session has ended, for good. */
  static Unreachable sessionLost(String detail) {
    return new Unreachable(detail, /* lost= */ true);
  }

  int status(Failures failures) {
    return lost ? failures.sessionLost() : failures.noServer();
  }
}
