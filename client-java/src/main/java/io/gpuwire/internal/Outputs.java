package io.gpuwire.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import jcuda.NativePointerObject;
import jcuda.PointerAccess;

/** Stores a call's results in its Java arguments. */
final class Outputs {
  private Outputs() {}

  /**
   * Refuses, before the call, a result that has nowhere to go. How much of an array is filled is
   * known only afterwards.
   */
  static void checkRoom(Invocation call, int field) throws Refusal {
    Field spec = call.operation.fields[field];
    if (spec.role() == Role.RETURNED || spec.role() == Role.HOST_OUT || isUnwanted(call, field)) {
      return;
    }
    if (call.objects[field] == null) {
      throw new Refusal(call.names[field] + " is null");
    }
    if (spec.role() == Role.OUTPUT && call.objects[field].getClass().isArray()) {
      requireElements(call, field, 1);
    }
  }

  static void requireElements(Invocation call, int field, long count) throws Refusal {
    int length = NumberArrays.length(call.objects[field]);
    if (length < count) {
      String has = call.objects[field] == null ? " is null" : " has " + length + " elements";
      throw new Refusal(call.names[field] + has + ", but needs " + count);
    }
  }

  static Result store(Request request, Message response) throws Refusal {
    Invocation call = request.call;
    Result result = Result.SUCCESS;
    for (int i = 0; i < call.objects.length; i++) {
      Field field = call.operation.fields[i];
      Object target = call.objects[i];
      if (isUnwanted(call, i)) {
        continue;
      }
      switch (field.role()) {
        case CREATES -> PointerAccess.setAddress((NativePointerObject) target, call.numbers[i]);
        case HANDLE_OUTPUT, ALLOCATES ->
            PointerAccess.setAddress(
                (NativePointerObject) target, response.value(field.number()).bits);
        case OUTPUT -> storeOne(field, response, target);
        case HOST_OUT -> storeArray(call, i, response);
        case DOWNLOAD -> storeBytes(request, response.value(field.number()));
        case OVERWRITES ->
            storeScalar(request, call.operation.overwritten(i), response.value(field.number()));
        case RETURNED -> result = Result.returning(response.value(field.number()));
        default -> {}
      }
    }
    return result;
  }

  /** An allocation that fails leaves a null pointer. */
  static void storeFailure(Invocation call) {
    int field = call.operation.indexOf(Role.ALLOCATES);
    if (field >= 0 && call.objects[field] instanceof NativePointerObject pointer) {
      PointerAccess.setAddress(pointer, 0);
    }
  }

  private static boolean isUnwanted(Invocation call, int field) {
    return call.objects[field] == null && call.operation.fields[field].nullable();
  }

  private static void storeOne(Field field, Message response, Object target) {
    if (target instanceof NativePointerObject pointer) {
      PointerAccess.setAddress(pointer, response.value(field.number()).bits);
    } else if (field.struct() == null) {
      NumberArrays.set(target, 0, response.number(field.number(), field.type()));
    } else {
      field.struct().read(response.message(field.number()), target);
    }
  }

  private static void storeArray(Invocation call, int index, Message response) throws Refusal {
    Field field = call.operation.fields[index];
    if (call.objects[index] instanceof String[] texts) {
      requireElements(call, index, 1);
      texts[0] = response.value(field.number()).asString();
      return;
    }
    if (field.struct() == null) {
      requireElements(call, index, response.numbers(field.number(), field.type()).size());
      response.copyNumbers(field.number(), field.type(), call.objects[index]);
      return;
    }
    List<Value> values = response.values(field.number());
    requireElements(call, index, values.size());
    Object[] structs = (Object[]) call.objects[index];
    for (int i = 0; i < values.size(); i++) {
      structs[i] = field.struct().read(new Message(values.get(i).bytes), structs[i]);
    }
  }

  private static void storeBytes(Request request, Value value) {
    Bulk bulk = request.bulk();
    if (bulk == null || request.isChunked()) {
      return;
    }
    bulk.move(0, exactly(bulk.size, value), 0, value.bytes.size());
  }

  private static void storeScalar(Request request, int scalar, Value value) throws Refusal {
    HostMemory memory = request.hostResult(scalar);
    if (memory != null) {
      byte[] bytes = exactly(request.size(scalar), value);
      memory.move(0, bytes, 0, bytes.length, /* store= */ true);
    }
  }

  private static byte[] exactly(long size, Value value) {
    if (value.bytes.size() != size) {
      throw new UncheckedIOException(
          new IOException("it has " + value.bytes.size() + " bytes instead of " + size));
    }
    return value.bytes.toByteArray();
  }
}
