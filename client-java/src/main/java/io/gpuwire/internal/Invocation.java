package io.gpuwire.internal;

import io.gpuwire.generated.BlasOperations;
import io.gpuwire.generated.DnnOperations;
import java.util.function.IntConsumer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * One call of a JCuda method. Generated code gives it the arguments, by the index of their field,
 * and then runs it once, all on one thread.
 */
public final class Invocation {
  final Library library;
  final Operation operation;
  final String function;

  /** The program has called the driver, whichever library's operation this is. */
  final boolean isDrivers;

  /** Numbers as {@link Type} holds them, handles' ids and device addresses. */
  final long[] numbers;

  /** The other arguments, and their parameters' names. */
  final Object[] objects;

  final String[] names;

  /** Null, or what runs with a cudaError when the stream gets to the call. */
  IntConsumer callback;

  private Runnable onSuccess;

  Invocation(Library library, Operation operation, String function) {
    this.library = library;
    this.operation = operation;
    this.function = function;
    this.isDrivers = Library.isDriverFunction(function) || library.isDriver();
    this.numbers = new long[operation.fields.length];
    this.objects = new Object[numbers.length];
    this.names = new String[numbers.length];
  }

  public Invocation number(int field, long value) {
    numbers[field] = operation.fields[field].type().widen(value);
    return this;
  }

  public Invocation number(int field, boolean value) {
    return number(field, value ? 1L : 0L);
  }

  public Invocation number(int field, float value) {
    return number(field, (long) Float.floatToRawIntBits(value));
  }

  public Invocation number(int field, double value) {
    return number(field, Double.doubleToRawLongBits(value));
  }

  /** Takes a handle, a pointer, an array or a struct. Throws for a null that JCuda throws for. */
  public Invocation object(int field, Object value, String name) {
    Field spec = operation.fields[field];
    if (!spec.nullable() && (!library.passesNulls || spec.role() == Role.CREATES)) {
      Library.requireParameter(value, name, function);
    }
    boolean scalarInArray = spec.role() == Role.SCALAR && value instanceof long[];
    objects[field] = scalarInArray ? Pointer.to((long[]) value) : value;
    names[field] = name;
    if (value instanceof NativePointerObject object) {
      numbers[field] =
          spec.role() == Role.CREATES ? Handles.newId() : PointerAccess.address(object);
    }
    return this;
  }

  /**
   * Has the results in a struct's parts stored, once they are in the objects that stood for them.
   */
  public Invocation onSuccess(Runnable store) {
    onSuccess = store;
    return this;
  }

  /** Runs the call and reports its status. */
  public int status() {
    return library.report(run());
  }

  /** Runs the call, reports its status, and gives what it returns: after a failure, zero. */
  public Value returned() {
    Result result = run();
    library.report(result);
    return result.returned();
  }

  /** Runs the call, and leaves it to the caller to report the result. */
  public Result run() {
    Result result = attempt();
    if (!result.succeeded()) {
      Outputs.storeFailure(this);
    } else if (onSuccess != null) {
      onSuccess.run();
    }
    return result;
  }

  private Result attempt() {
    int status = operation.failedCopyStatus();
    return library.attempt(
        function, status != 0 ? status : library.failures.invalidValue(), this::callWithLog);
  }

  private Result callWithLog(Connection connection) throws Refusal, Unreachable {
    if (library.failures.equals(BlasOperations.FAILURES)) {
      return BlasLog.call(connection, this);
    }
    return library.failures.equals(DnnOperations.FAILURES)
        ? DnnLog.call(connection, this)
        : connection.call(this);
  }
}
