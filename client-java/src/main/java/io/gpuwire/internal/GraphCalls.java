package io.gpuwire.internal;

import static io.gpuwire.internal.OwnCalls.begin;
import static io.gpuwire.internal.OwnCalls.inSession;

import io.gpuwire.generated.DriverOperations;
import io.gpuwire.generated.RuntimeOperations;
import io.gpuwire.internal.HostRegion.Place;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUresult;

/** What graphs and stream capture need of the session's books. */
public final class GraphCalls {
  private GraphCalls() {}

  /** Gives {@code call} the number by which a host node names the function. */
  public static Result withFunction(
      String function, CUhostFn fn, Object userData, LongFunction<Result> call) {
    return inSession(function, c -> call.apply(c.stops.functions.add(fn, fn::call, userData)));
  }

  /** Stores the function that has a number, or nulls. */
  public static Result storeFunction(String function, long number, CUDA_HOST_NODE_PARAMS host) {
    return inSession(
        function,
        c -> {
          HostFunctions.Entry entry = c.stops.functions.find(number);
          host.fn =
              entry == null ? null : entry.fn instanceof CUhostFn own ? own : entry.call::accept;
          host.userData = entry == null ? null : entry.userData;
          return Result.SUCCESS;
        });
  }

  /** Stores a table with an array for each of the kernel's parameters. */
  public static Result storeParameters(String function, Value values, CUDA_KERNEL_NODE_PARAMS k) {
    return KernelParameters.with(
        function,
        k.func,
        null,
        null,
        p -> {
          byte[] bytes = new byte[p.kernel.size];
          values.copyTo(bytes);
          Pointer[] table = new Pointer[p.kernel.sizes.length];
          Arrays.setAll(
              table,
              i ->
                  Pointer.to(
                      Arrays.copyOfRange(
                          bytes, p.kernel.offsets[i], p.kernel.offsets[i] + p.kernel.sizes[i])));
          k.kernelParams = Pointer.to(table);
          return Result.SUCCESS;
        });
  }

  /** The program's own pointer for an address in a mirror. */
  public static Pointer hostPointer(long address) {
    Connection connection = ThreadState.current().session().connectionIfAny();
    Place place = connection == null || address == 0 ? null : connection.regions.atMirror(address);
    Pointer pointer =
        place == null ? new Pointer() : place.region().start.withByteOffset(place.offset());
    if (place == null) {
      PointerAccess.setAddress(pointer, address);
    }
    return pointer;
  }

  /** Runs {@code fn} when the stream gets here, or at each launch if the stream is captured. */
  public static Result launchHostFunction(
      String function, long stream, Object fn, Consumer<Object> call, Object userData) {
    return inSession(
        function,
        c -> {
          Invocation stop = begin(RuntimeOperations.StreamStop.INSTANCE, function, stream);
          stop.callback =
              status -> {
                if (status == 0) {
                  call.accept(userData);
                }
              };
          int[] captured = new int[1];
          Result result = askIfCaptured(c, function, stream, captured);
          if (!result.succeeded()) {
            return result;
          }
          return c.call(
              captured[0] == 0
                  ? stop
                  : begin(
                      DriverOperations.CaptureHostFunction.INSTANCE,
                      function,
                      stream,
                      c.stops.functions.add(fn, call, userData)));
        });
  }

  /** Stores a stream's CUstreamCaptureStatus. It asks only while the session has a capture. */
  static Result askIfCaptured(Connection c, String function, long stream, int[] status)
      throws Refusal, Unreachable {
    if (!c.isCapturing()) {
      return Result.SUCCESS;
    }
    Result result =
        c.call(
            begin(DriverOperations.StreamIsCapturing.INSTANCE, function, stream)
                .object(1, status, "status"));
    // The program's own call will fail for that, with its own effects.
    return result.status() == CUresult.CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ? Result.SUCCESS : result;
  }
}
