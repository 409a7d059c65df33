package io.gpuwire.internal;

import io.gpuwire.Statistics;
import io.gpuwire.internal.Callers.Caller;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.CallStatus;
import io.gpuwire.proto.v1.Delivery;
import io.gpuwire.proto.v1.Reply;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * A connected session. It knows the handles, the allocations and the shapes that have succeeded,
 * and decides from them whether a call must wait. Thread-safe.
 */
final class Connection {
  private final CallStream stream;
  private final boolean everyCallWaits;
  private final Callers callers;
  private final Handles handles = new Handles();
  private final Allocations allocations = new Allocations();
  private final Shapes shapes = new Shapes();
  private final LongAdder calls = new LongAdder();
  private final LongAdder waits = new LongAdder();
  private Transfers transfers; // Opened for the first large copy.

  Connection(CallStream stream, boolean everyCallWaits) {
    this.stream = stream;
    this.everyCallWaits = everyCallWaits;
    this.callers = new Callers(stream);
  }

  String backend() {
    return stream.welcomed().join().getBackend();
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
    Caller caller = callers.current();
    Request request =
        new Request(invocation, handles, caller.device, stream.limits().getInlineBytes());
    Shapes.Known known = knownToSucceed(request);
    if (known == null) {
      return callAndWait(request, caller);
    }
    if (invocation.operation.mode == Mode.PIPELINED) {
      pipeline(request, caller, known.serial());
    }
    return Outputs.store(request, known.response());
  }

  /** Null if the call must wait. */
  private Shapes.Known knownToSucceed(Request request) {
    if (request.shape == null || !maySkipWait(request.call.operation) || stream.isPoisoned()) {
      return null;
    }
    Shapes.Known known = shapes.find(request.shape);
    return known != null && request.fits(known.extents(), allocations) ? known : null;
  }

  private boolean maySkipWait(Operation operation) {
    return !everyCallWaits
        && (operation.mode == Mode.PIPELINED || operation.mode == Mode.REMEMBERED);
  }

  private void pipeline(Request request, Caller caller, long serial) throws Refusal, Unreachable {
    Invocation invocation = request.call;
    Call.Builder call = encode(request, caller);
    // Before it is sent, since a deferred failure may come at once and undo this.
    handles.apply(invocation.operation, invocation.numbers, serial);
    Ticket ticket = new Ticket(request.isChunked(), deferredFailureHandler(request));
    if (request.isChunked()) {
      transfers().upload(call.setDelivery(Delivery.DELIVERY_STREAMED), ticket, request.bulk());
      stream.notice(Call.newBuilder().setThread(caller.id).setReturned(ticket.sequence));
    } else {
      stream.issue(call.setDelivery(Delivery.DELIVERY_PIPELINED), ticket, 0);
    }
    for (int i = 0; i < invocation.operation.requestFields; i++) {
      if (invocation.operation.fields[i].selectsDevice()) {
        caller.device = (int) invocation.numbers[i];
      }
    }
  }

  /** It does not refer to the request, so the window keeps none of the program's memory alive. */
  private Consumer<CallStatus> deferredFailureHandler(Request request) {
    Library library = request.call.library;
    Operation operation = request.call.operation;
    String function = request.call.function;
    long[] numbers = request.call.numbers;
    Shape shape = request.shape;
    return status -> {
      shapes.forget(shape);
      handles.applyFailure(operation, numbers, shapes.newSerial());
      Log.line(
          "a call failed after it had returned: "
              + library.describe(function, status.getCode(), status.getDetail()));
    };
  }

  private Result callAndWait(Request request, Caller caller) throws Refusal, Unreachable {
    Invocation invocation = request.call;
    Call.Builder call =
        encode(request, caller)
            .setDelivery(Delivery.DELIVERY_WAITING)
            .setFailuresSeen(caller.failuresSeen);
    waits.increment();
    // Another thread may be given a freed address before the reply arrives.
    long freed = freedAddress(invocation);
    long freedSize = allocations.remove(freed);
    Reply reply = exchange(call, request);
    callers.sawFailures(caller, reply.getFailuresSeen());
    CallStatus status = reply.getStatus();
    if (status.getCode() != 0) {
      allocations.add(freed, freedSize);
      if (reply.getDeferred()) {
        return Result.loggedFailure(invocation.function, status.getCode(), status.getDetail());
      }
      handles.applyFailure(invocation.operation, invocation.numbers, shapes.newSerial());
      return Result.failure(invocation.function, status.getCode(), status.getDetail());
    }
    caller.device = reply.getDevice();
    Message response = new Message(reply.getResponse());
    handles.apply(invocation.operation, invocation.numbers, learn(request, reply, response));
    for (int i = 0; i < invocation.numbers.length; i++) {
      Field field = invocation.operation.fields[i];
      if (field.role() == Role.ALLOCATES) {
        allocations.add(response.value(field.number()).bits, request.size(i));
      }
    }
    return Outputs.store(request, response);
  }

  private Reply exchange(Call.Builder call, Request request) throws Unreachable {
    Ticket ticket = new Ticket(/* getsReply= */ true, status -> {});
    if (!request.isChunked()) {
      stream.issue(call, ticket, 0);
    } else if (request.bulk().isDownload) {
      return transfers().download(call, ticket, request.bulk());
    } else {
      transfers().upload(call, ticket, request.bulk());
    }
    return stream.awaitReply(ticket);
  }

  /** Keeps a shape that has succeeded if it will be of use, and gives its serial. */
  private long learn(Request request, Reply reply, Message response) {
    Operation operation = request.call.operation;
    // Handles that were created alike share their shapes, even if creating one always waits.
    boolean useful =
        maySkipWait(operation) || (!everyCallWaits && operation.indexOf(Role.CREATES) >= 0);
    if (request.shape == null || !useful) {
      return shapes.newSerial();
    }
    return shapes.learn(
        request.shape,
        List.copyOf(reply.getExtentsList()),
        operation.mode == Mode.REMEMBERED ? response : Message.EMPTY);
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
            .setDevice(caller.device)
            .setChunked(request.isChunked());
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

  private synchronized Transfers transfers() {
    if (transfers == null) {
      transfers = new Transfers(stream);
    }
    return transfers;
  }
}
