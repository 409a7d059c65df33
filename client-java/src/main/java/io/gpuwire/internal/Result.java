package io.gpuwire.internal;

/**
 * What a call came to, before its {@link Library} reports it.
 *
 * @param detail the cause of a failure, or empty
 * @param logged whether the log has that cause already
 * @param returned what the C function returns instead of a status
 */
public record Result(String function, int status, String detail, boolean logged, Value returned) {
  public static final Result SUCCESS = returning(Value.ABSENT);

  static Result returning(Value value) {
    return new Result("", 0, "", /* logged= */ false, value);
  }

  public static Result failure(String function, int status, String detail) {
    return new Result(function, status, detail, /* logged= */ false, Value.ABSENT);
  }

  static Result loggedFailure(String function, int status, String detail) {
    return new Result(function, status, detail, /* logged= */ true, Value.ABSENT);
  }

  public boolean succeeded() {
    return status == 0;
  }
}
