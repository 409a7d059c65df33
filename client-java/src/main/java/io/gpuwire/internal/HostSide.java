package io.gpuwire.internal;

import io.gpuwire.generated.RuntimeOperations;
import io.gpuwire.internal.HostRegion.Place;
import io.gpuwire.proto.v1.Call;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.cudaError;

/**
 * What pinned memory, managed memory and callbacks mean for one call (docs/host-memory.md). Its
 * methods are the steps of the call, in order.
 */
final class HostSide implements AutoCloseable {
  private final Connection connection;
  private final HostRegions regions;
  private final Invocation call;

  /** Where a copy's host side lies, if that is in a region. */
  private Place place;

  private boolean throughMirror;
  private boolean namesShared;
  private long stop;

  HostSide(Connection connection, Invocation call) {
    this.connection = connection;
    this.regions = connection.regions;
    this.call = call;
  }

  /** Makes a region coherent from now on. */
  static Result share(Connection connection, HostRegion region, String function)
      throws Refusal, Unreachable {
    region.sharing.lock();
    try {
      if (region.isShared() || region.isMapped()) {
        return Result.SUCCESS;
      }
      // Its mirror is about to be zeroed.
      boolean busy = region.uploads.get() != 0 || region.downloads.get() != 0;
      Result result = busy ? connection.call(OwnCalls.synchronizeDevice(function)) : Result.SUCCESS;
      if (!result.succeeded()) {
        return result;
      }
      Shadow shadow = new Shadow(region.memory, region.size);
      result =
          connection.call(
              OwnCalls.begin(RuntimeOperations.ShareMemory.INSTANCE, function, region.mirror));
      if (result.succeeded()) {
        connection.regions.markShared(region, shadow);
      }
      return result;
    } catch (OutOfMemoryError e) {
      return Result.failure(function, cudaError.cudaErrorMemoryAllocation, e.toString());
    } finally {
      region.sharing.unlock();
    }
  }

  /** Before the request reads host memory. It may make calls of its own. */
  Result prepare() throws Refusal, Unreachable {
    Operation operation = call.operation;
    int upload = operation.indexOf(Role.UPLOAD);
    int bulk = Math.max(upload, operation.indexOf(Role.DOWNLOAD));
    int freed = operation.indexOf(Role.FREES);
    boolean hasStops = !connection.stops.isEmpty();
    // As in CUDA, these come after what is queued, whose part on the host must be over too.
    Result result = Result.SUCCESS;
    if (freed >= 0 && hasStops && regions.atMirror(call.numbers[freed]) != null) {
      result = connection.call(OwnCalls.synchronizeDevice(call.function));
    } else if (bulk >= 0
        && isBlockingCopy()
        && (hasStops || (upload >= 0 && regions.hasSharedOrMapped()))) {
      result = connection.call(OwnCalls.synchronizeStream(call.function, 0));
    }
    place = bulk < 0 ? null : regions.atHost((Pointer) call.objects[bulk]);
    if (place != null && result.succeeded() && !isBlockingCopy()) {
      result = shareIfCaptured(place.region());
    }
    if (place != null) {
      throughMirror =
          place.region().isShared()
              || place.region().isMapped()
              || (!isBlockingCopy()
                  && (upload < 0
                      || connection.stops.hasCallbacks()
                      || place.region().downloads.get() != 0));
    }
    return inOwnEnum(result);
  }

  /** At each launch, a graph copies what the mirror holds. */
  private Result shareIfCaptured(HostRegion region) throws Refusal, Unreachable {
    if (region.isShared() || region.isMapped() || !connection.isCapturing()) {
      return Result.SUCCESS;
    }
    int[] captured = new int[1];
    long stream = call.numbers[call.operation.streamField()];
    Result result = GraphCalls.askIfCaptured(connection, call.function, stream, captured);
    return captured[0] == 0 ? result : share(connection, region, call.function);
  }

  /** Whether a copy's bytes stay out of the call. */
  boolean isThroughMirror() {
    return throughMirror;
  }

  /** Once the request is described. It may make calls of its own. */
  Result plan(Request request) throws Refusal, Unreachable {
    for (long address : withTabled(operandsOf(request))) {
      Place operand = regions.atMirror(address);
      if (operand != null) {
        namesShared = true;
        Result result = share(connection, operand.region(), call.function);
        if (!result.succeeded()) {
          return inOwnEnum(result);
        }
      }
    }
    for (HostRegion region : namedInParameters(request)) {
      Result result = share(connection, region, call.function);
      if (!result.succeeded()) {
        return inOwnEnum(result);
      }
    }
    if (call.callback != null) {
      stop = connection.stops.add(new Stops.Stop(call.callback, null, null));
    }
    Bulk bulk = request.bulk();
    throughMirror &= bulk != null && bulk.size != 0;
    if (place != null && bulk != null && bulk.span > place.room()) {
      throw new Refusal(
          "the host side spans "
              + bulk.span
              + " bytes, of which "
              + place.room()
              + " are pinned or managed");
    }
    if (throughMirror) {
      HostRegion region = place.region();
      region.sharing.lock();
      try {
        if (region.isShared() || region.isMapped()) {
          namesShared = true;
        } else {
          stop = connection.stops.add(new Stops.Stop(null, bulk, region));
        }
      } finally {
        region.sharing.unlock();
      }
    }
    return Result.SUCCESS;
  }

  /** Sends what the program has changed. {@code extents} are the request's, or null. */
  void address(Call.Builder message, Request request, List<Long> extents) {
    message.setStop(stop).setMirror(throughMirror ? place.deviceAddress() : 0);
    if (!regions.hasShared()) {
      return;
    }
    List<HostRegions.Operand> operands = new ArrayList<>();
    long[] addresses = operandsOf(request);
    for (int i = 0; i < addresses.length; i++) {
      Place operand = regions.atMirror(addresses[i]);
      if (operand != null && operand.region().isShared()) {
        operands.add(new HostRegions.Operand(operand, extents == null ? -1 : extents.get(i)));
      }
    }
    if (throughMirror && stop == 0 && !place.region().isMapped()) {
      operands.add(new HostRegions.Operand(place, request.bulk().span));
    }
    // A kernel may touch all of a region that its parameters point into. They stand for the extent,
    // so that only a launch with the same ones is spared the comparison.
    for (HostRegion region : namedInParameters(request)) {
      if (region.isShared()) {
        operands.add(new HostRegions.Operand(new Place(region, 0), asExtent(request)));
      }
    }
    if (request.launchesHandle) {
      regions.markSynchronised();
    }
    boolean launches = request.launchesHandle || request.parameters != null;
    if (launches || addresses.length != 0 || !operands.isEmpty()) {
      message.setDifferences(regions.sendForLaunch(operands, connection::sendDifference));
    }
  }

  /** Once the call has returned. */
  Result finish(Result result) throws Refusal, Unreachable {
    if (!result.succeeded()) {
      return result;
    }
    stop = 0;
    return namesShared && isBlockingCopy()
        ? inOwnEnum(connection.call(OwnCalls.synchronizeStream(call.function, 0)))
        : result;
  }

  /** Withdraws the stop of a call that has not succeeded. */
  @Override
  public void close() {
    if (stop != 0) {
      connection.stops.remove(stop);
    }
  }

  private List<HostRegion> namedInParameters(Request request) {
    if (request.parameters == null) {
      return List.of();
    }
    List<HostRegion> named = new ArrayList<>();
    LongBuffer words =
        ByteBuffer.wrap(request.parameters).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    while (words.hasRemaining()) {
      Place operand = regions.atMirror(words.get());
      if (operand != null) {
        named.add(operand.region());
      }
    }
    return named;
  }

  /** A hash of a launch that is larger than any region. */
  private static long asExtent(Request request) {
    long hash = Objects.hashCode(request.shape);
    for (byte one : request.parameters) {
      hash = Long.rotateLeft((hash + one) * 0x9e3779b97f4a7c15L, 23);
    }
    return (hash >>> 2) | (1L << 62);
  }

  /** The device does not read what a call frees. */
  private long[] operandsOf(Request request) {
    return call.operation.indexOf(Role.FREES) >= 0 ? new long[0] : request.addresses();
  }

  /**
   * Adds the addresses in a table of pointers that the call uploads, which the device may follow.
   */
  private long[] withTabled(long[] operands) {
    int field = call.operation.indexOf(Role.UPLOAD);
    NativePointerObject[] table =
        field >= 0 && call.objects[field] instanceof Pointer source
            ? PointerAccess.table(source)
            : null;
    return table == null
        ? operands
        : LongStream.concat(
                Arrays.stream(operands), Arrays.stream(table).mapToLong(PointerAccess::address))
            .toArray();
  }

  /** CUDA's names say which copies are asynchronous. */
  private boolean isBlockingCopy() {
    return call.operation.copies() && !call.function.contains("Async");
  }

  /** The calls that it makes itself are the runtime's. */
  private Result inOwnEnum(Result result) {
    return result.succeeded() || call.library.failures.equals(RuntimeOperations.FAILURES)
        ? result
        : Result.failure(
            call.function, call.library.failures.executionFailed(), OwnCalls.describe(result));
  }
}
