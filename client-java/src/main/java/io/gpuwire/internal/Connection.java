package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import io.gpuwire.Statistics;
import io.gpuwire.generated.RuntimeOperations;
import io.gpuwire.internal.Callers.Caller;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.CallStatus;
import io.gpuwire.proto.v1.Delivery;
import io.gpuwire.proto.v1.Patch;
import io.gpuwire.proto.v1.Reply;
import io.gpuwire.proto.v1.RunResponse;
import io.gpuwire.proto.v1.Stop;
import io.gpuwire.proto.v1.TransferRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * A connected session. It knows the handles, the allocations and the shapes that have succeeded,
 * and decides from them whether a call must wait. Thread-safe.
 */
final class Connection {
  /** What a function of the API does with a connection. */
  interface Work {
    Result on(Connection connection) throws Refusal, Unreachable;
  }

  final HostRegions regions = new HostRegions();
  final Allocations allocations = new Allocations();
  final Stops stops = new Stops(this);
  final Handles handles = new Handles();
  final AtomicInteger blasLogLevel = new AtomicInteger();
  final AtomicInteger dnnLogLevel = new AtomicInteger();

  private final CallStream stream;
  private final boolean everyCallWaits;
  private final Callers callers;
  private final Shapes shapes = new Shapes();
  private final LongAdder calls = new LongAdder();
  private final LongAdder waits = new LongAdder();
  private final AtomicLong captureChanges = new AtomicLong();
  private final Transfers transfers;

  @SuppressWarnings("FutureReturnValueIgnored") // Failing the stops cannot fail.
  Connection(CallStream stream, boolean everyCallWaits, Callers callers) {
    this.stream = stream;
    this.everyCallWaits = everyCallWaits;
    this.callers = callers;
    this.transfers = new Transfers(stream);
    callers.moveTo(stream);
    stream.listen(this::receive);
    stream.ended.thenRun(() -> stops.failAll(RuntimeOperations.FAILURES.sessionLost()));
  }

  /** The calling thread's current device. */
  int device() {
    return contexts().device();
  }

  ContextStack contexts() {
    return callers.current().contexts;
  }

  boolean isLive(long id, int kind) {
    return handles.find(id, kind) != null;
  }

  /** Neither lost nor poisoned. */
  boolean isHealthy() {
    return !stream.ended.isDone() && !stream.isPoisoned();
  }

  /** Whether a stream of the session is being captured into a graph. */
  boolean isCapturing() {
    return captureChanges.get() % 2 != 0;
  }

  String backend() {
    return stream.welcomed().join().getBackend();
  }

  String transport() {
    return stream.rings() == null ? "grpc" : "shm";
  }

  /** Maps the pinned memory that the thread has just allocated. Null if it is not in the file. */
  SessionFile.Mapping mapAllocation(int size) throws IOException {
    long offset = callers.current().fileOffset;
    return offset == 0 || stream.rings() == null
        ? null
        : stream.rings().file.mapPinned(offset, size);
  }

  Statistics statistics() {
    return new Statistics(calls.sum(), waits.sum(), shapes.size(), callers.count());
  }

  void checkAlive() throws Unreachable {
    stream.checkAlive();
  }

  void close(String reason) {
    stream.close(reason);
  }

  Result call(Invocation invocation) throws Refusal, Unreachable {
    stream.checkAlive();
    try (HostSide host = new HostSide(this, invocation)) {
      boolean plain = invocation.callback == null && regions.isEmpty() && stops.isEmpty();
      Result result = plain ? Result.SUCCESS : host.prepare();
      if (!result.succeeded()) {
        return result;
      }
      Caller caller = callers.current();
      long inlineBytes = host.isThroughMirror() ? 0 : stream.limits().getInlineBytes();
      Request request = new Request(invocation, handles, regions, caller.contexts, inlineBytes);
      caller.contexts.follow(invocation);
      result = plain ? result : host.plan(request);
      return result.succeeded() ? host.finish(send(request, caller, host)) : result;
    }
  }

  void sendDifference(long address, ByteString difference) {
    sendPatch(0, address, difference);
  }

  void sendPatch(long stop, long offset, ByteString data) {
    sendApart(
        TransferRequest.newBuilder()
            .setPatch(Patch.newBuilder().setStop(stop).setOffset(offset).setData(data)));
  }

  /** Sends what bypasses the order of calls. */
  void sendApart(TransferRequest.Builder request) {
    try {
      stream.checkAlive();
      transfers.sendApart(request.build());
    } catch (Unreachable e) {
      // The next call reports it.
    }
  }

  private void receive(RunResponse response) {
    for (Patch patch : response.getPatchesList()) {
      if (patch.getStop() == 0) {
        regions.apply(patch.getOffset(), patch.getData());
      } else {
        stops.store(patch.getStop(), patch.getOffset(), patch.getData());
      }
    }
    for (Stop stop : response.getStopsList()) {
      if (stop.getFunction() == 0) {
        stops.reach(stop.getStop(), stop.getStatus());
      } else {
        stops.reachFunction(stop.getStop(), stop.getFunction());
      }
    }
  }

  private Result send(Request request, Caller caller, HostSide host) throws Refusal, Unreachable {
    Mode mode = host.isThroughMirror() ? Mode.PIPELINED : request.call.operation.mode;
    boolean byShape =
        request.shape != null
            && !everyCallWaits
            && !isCapturing()
            && (mode == Mode.PIPELINED || mode == Mode.REMEMBERED);
    Shapes.Known known = byShape ? knownToSucceed(request) : null;
    if (known == null || mode == Mode.PIPELINED) {
      Call.Builder call =
          encode(request, caller).setChunked(request.isChunked() && !host.isThroughMirror());
      host.address(call, request, known == null ? null : known.extents());
      if (known == null) {
        return callAndWait(call, request, caller, byShape);
      }
      pipeline(call, request, caller, known.serial());
    }
    return succeed(request, known.response());
  }

  private Result succeed(Request request, Message response) throws Refusal {
    Operation operation = request.call.operation;
    if (operation.indexOf(Role.CREATES) >= 0 || operation.indexOf(Role.ALLOCATES) >= 0) {
      callers.settle();
    }
    return Outputs.store(request, response);
  }

  /** Null if the call must wait. */
  private Shapes.Known knownToSucceed(Request request) {
    Shapes.Known known = stream.isPoisoned() ? null : shapes.find(request.shape);
    return known != null && request.fits(known.extents(), allocations) ? known : null;
  }

  private void pipeline(Call.Builder call, Request request, Caller caller, long serial)
      throws Unreachable {
    Invocation invocation = request.call;
    // Before it is sent, since a deferred failure may come at once and undo this.
    handles.apply(invocation.operation, invocation.numbers, serial);
    Ticket ticket = new Ticket(call.getChunked(), deferredFailureHandler(request, call.getStop()));
    if (call.getChunked()) {
      transfers.upload(call.setDelivery(Delivery.DELIVERY_STREAMED), ticket, request.bulk());
      stream.notice(Call.newBuilder().setThread(caller.id).setReturned(ticket.sequence));
    } else {
      stream.issue(call.setDelivery(Delivery.DELIVERY_PIPELINED), ticket, 0);
    }
    followSelection(invocation, caller);
  }

  private static void followSelection(Invocation invocation, Caller caller) {
    for (int i = 0; i < invocation.operation.requestFields; i++) {
      if (invocation.operation.fields[i].selectsDevice()) {
        caller.contexts.chooseDevice((int) invocation.numbers[i]);
      }
    }
  }

  /** It does not refer to the request, so the window keeps none of the program's memory alive. */
  private Consumer<CallStatus> deferredFailureHandler(Request request, long stop) {
    Library library = request.call.library;
    Operation operation = request.call.operation;
    String function = request.call.function;
    long[] numbers = request.call.numbers;
    Shape shape = request.shape;
    return status -> {
      shapes.forget(shape);
      if (stop != 0) {
        stops.reach(stop, status.getCode());
      }
      handles.applyFailure(operation, numbers, shapes.newSerial());
      Log.line(
          "a call failed after it had returned: "
              + library.describe(function, status.getCode(), status.getDetail()));
    };
  }

  private Result callAndWait(Call.Builder call, Request request, Caller caller, boolean byShape)
      throws Refusal, Unreachable {
    Invocation invocation = request.call;
    call.setDelivery(Delivery.DELIVERY_WAITING).setFailuresSeen(caller.failuresSeen);
    waits.increment();
    // Another thread may be given a freed address before the reply arrives.
    long freed = freedAddress(invocation);
    long freedSize = allocations.remove(freed);
    HostRegion freedRegion = freed == 0 ? null : regions.remove(freed);
    Reply reply = null;
    long begun = WaitReport.begin();
    try {
      reply = exchange(call, request);
      WaitReport.end(invocation.function, byShape, begun);
    } finally {
      if (reply == null || reply.getStatus().getCode() != 0 || reply.getAllocatedBytes() != 0) {
        allocations.add(freed, freedSize);
        if (freedRegion != null) {
          regions.add(freedRegion);
        }
      } else if (freedRegion != null) {
        freedRegion.forget();
      }
    }
    callers.sawFailures(caller, reply.getFailuresSeen());
    captureChanges.accumulateAndGet(reply.getCaptureChanges(), Math::max);
    CallStatus status = reply.getStatus();
    Message response = new Message(reply.getResponse());
    if (status.getCode() != 0) {
      if (reply.getDeferred()) {
        return Result.loggedFailure(invocation.function, status.getCode(), status.getDetail());
      }
      handles.applyFailure(invocation.operation, invocation.numbers, shapes.newSerial());
      if (!reply.getResponse().isEmpty()) {
        Outputs.store(request, response);
      }
      return Result.failure(invocation.function, status.getCode(), status.getDetail());
    }
    followSelection(invocation, caller);
    handles.apply(
        invocation.operation, invocation.numbers, learn(request, reply, response, byShape));
    applyEffects(request, reply, response);
    return succeed(request, response);
  }

  private void applyEffects(Request request, Reply reply, Message response) {
    Operation operation = request.call.operation;
    int field = operation.indexOf(Role.ALLOCATES);
    if (field >= 0) {
      callers.current().fileOffset = reply.getFileOffset();
      allocations.add(
          response.value(operation.fields[field].number()).bits,
          reply.getAllocatedBytes() != 0 ? reply.getAllocatedBytes() : request.size(field));
    }
    int piece = operation.mode == Mode.REMEMBERED ? operation.indexOf(Role.HANDLE_OUTPUT) : -1;
    if (piece >= 0) {
      Field named = operation.fields[piece];
      handles.adopt(response.value(named.number()).bits, named.kind(), shapes.newSerial());
    }
    if (reply.getSynchronized()) {
      regions.markSynchronised();
    }
    reply.getDroppedHandlesList().forEach(handles::drop);
    for (long address : reply.getDroppedAllocationsList()) {
      allocations.remove(address);
      HostRegion region = regions.remove(address);
      if (region != null) {
        region.forget();
      }
    }
  }

  /** After a reset, what has succeeded before may not again. */
  void forgetShapes() {
    shapes.forgetAll();
  }

  private Reply exchange(Call.Builder call, Request request) throws Unreachable {
    Ticket ticket = new Ticket(/* getsReply= */ true, status -> {});
    if (!call.getChunked()) {
      stream.issue(call, ticket, 0);
    } else if (request.bulk().isDownload) {
      return transfers.download(call, ticket, request.bulk());
    } else {
      transfers.upload(call, ticket, request.bulk());
    }
    return stream.awaitReply(ticket);
  }

  /** Keeps a shape that has succeeded if it will be of use, and gives its serial. */
  private long learn(Request request, Reply reply, Message response, boolean byShape) {
    Operation operation = request.call.operation;
    // Handles that were created alike share their shapes, even if creating one always waits.
    boolean useful = byShape || (!everyCallWaits && operation.indexOf(Role.CREATES) >= 0);
    if (request.shape == null || !useful) {
      return shapes.newSerial();
    }
    return shapes.learn(
        request.shape,
        List.copyOf(reply.getExtentsList()),
        operation.mode == Mode.REMEMBERED || operation.indexOf(Role.CHANGES) >= 0
            ? response
            : Message.EMPTY);
  }

  /** Zero if the call frees nothing. */
  private static long freedAddress(Invocation invocation) {
    int field = invocation.operation.indexOf(Role.FREES);
    return field < 0 ? 0 : invocation.numbers[field];
  }

  private Call.Builder encode(Request request, Caller caller) throws Refusal {
    Call.Builder call =
        Call.newBuilder()
            .setOperation(request.call.operation.id)
            .setRequest(request.encode())
            .setThread(caller.id)
            .setDevice(caller.contexts.device())
            .setContext(caller.contexts.contextOf(request.call));
    long limit = stream.limits().getMaxRequestBytes();
    if (call.getRequest().size() > limit) {
      throw new Refusal(
          "the arguments take "
              + call.getRequest().size()
              + " bytes, but the server accepts "
              + limit);
    }
    calls.increment();
    return call;
  }
}
