package io.gpuwire.internal;

import java.util.StringTokenizer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * A library's log, which the worker keeps and the calling thread fetches around one call.
 *
 * @param level what the worker has been told to keep; zero is nothing
 */
record KeptLog(
    Connection connection, Invocation call, Operation keep, Operation take, AtomicInteger level) {
  /** Makes the call, once the worker keeps what is {@code wanted}. */
  Result run(int wanted) throws Refusal, Unreachable {
    if (wanted != level.get()) {
      Result result = connection.call(call.library.begin(keep, call.function).number(0, wanted));
      if (!result.succeeded()) {
        return result;
      }
      level.set(wanted);
    }
    return connection.call(call);
  }

  /**
   * Delivers the entries. Gives the call's result, which may turn out to be a failure after all.
   */
  Result deliver(Result result, Consumer<String> target) throws Refusal, Unreachable {
    Result taken = connection.call(call.library.begin(take, call.function));
    StringTokenizer entries = new StringTokenizer(taken.returned().asString(), "\f");
    while (entries.hasMoreTokens()) {
      target.accept(entries.nextToken());
    }
    return result.succeeded() && !taken.succeeded() ? taken : result;
  }
}
