package io.gpuwire.internal;

/** An argument that cannot be sent. The call fails, and the session goes on. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1L;

  public Refusal(String detail) {
    super(detail, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }
}
