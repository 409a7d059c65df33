package io.gpuwire.internal;

import io.gpuwire.generated.DnnOperations;
import io.gpuwire.internal.HostRegion.Place;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * What a call about one of cuDNN's descriptors or packs needs of its session. Only the calling
 * thread uses an instance, and the static methods are thread-safe.
 */
public final class Packs {
  /** The body of a method of JCudnn. */
  public interface Step {
    Result run(Packs packs) throws Refusal;
  }

  /**
   * A variant pack's pointers as the program gave them, since it may go on writing to their memory.
   * Thread-safe.
   */
  public static final class Pack {
    /** These two are by the place of a tensor of the backend API. */
    public volatile List<Long> ids = List.of();

    public volatile List<Pointer> pointers = List.of();

    /** The workspace, and a fused operation's pointers, by their attribute or label. */
    public final Map<Integer, Pointer> labelled = new ConcurrentHashMap<>();
  }

  /** By id, which is unique in the process. */
  private static final Map<Long, Pack> PACKS = new ConcurrentHashMap<>();

  private final Library library;
  private final String function;
  private final Connection connection;

  private Packs(Library library, String function, Connection connection) {
    this.library = library;
    this.function = function;
    this.connection = connection;
  }

  /** Runs the step in the calling thread's session, and reports its status. */
  public static int call(Library library, String function, Step step) {
    return library.report(
        library.attempt(
            function,
            library.failures.invalidValue(),
            connection -> step.run(new Packs(library, function, connection))));
  }

  /** That of a handle for which a call has just succeeded. */
  public static Pack toChange(NativePointerObject handle) {
    return PACKS.computeIfAbsent(PointerAccess.address(handle), id -> new Pack());
  }

  /** An empty one if the handle has none. */
  public static Pack find(NativePointerObject handle) {
    Pack pack = PACKS.get(PointerAccess.address(handle));
    return pack != null ? pack : new Pack();
  }

  /** Passes on the result of destroying the handle. */
  public static Result forget(NativePointerObject handle, Result destroyed) {
    if (destroyed.succeeded()) {
      PACKS.remove(PointerAccess.address(handle));
    }
    return destroyed;
  }

  public Result refuse(String detail) {
    return Result.failure(function, library.failures.invalidValue(), detail);
  }

  /** Zero unless the device can use the pointer, so that no other address leaves this process. */
  public long deviceAddress(Pointer pointer) {
    long address = connection.regions.deviceAddress(pointer);
    return connection.allocations.fits(address, 1) ? address : 0;
  }

  /** The worker has filled this backend descriptor, so it is now like no other. */
  public void markFilled(long id) {
    Operation set = DnnOperations.BackendSetAttribute.INSTANCE;
    long[] numbers = new long[set.fields.length];
    numbers[0] = id;
    connection.handles.applyFailure(set, numbers, -Handles.newId());
  }

  /**
   * Before a call that follows the pointers: sees to it that the device gets what the program has
   * written to pinned and managed memory. Sets {@code operand} for the request.
   */
  public Result makeCoherent(Collection<Pointer> pointers, Pointer operand) {
    for (Pointer pointer : pointers) {
      long address = connection.regions.deviceAddress(pointer);
      Place place = connection.regions.atMirror(address);
      if (place == null) {
        continue;
      }
      Result result =
          OwnCalls.inSession(function, c -> HostSide.share(c, place.region(), function));
      if (!result.succeeded()) {
        return Result.failure(
            function, library.failures.executionFailed(), OwnCalls.describe(result));
      }
      connection.regions.markSynchronised(); // So the call compares all of that memory.
      PointerAccess.setAddress(operand, address);
    }
    return Result.SUCCESS;
  }
}
