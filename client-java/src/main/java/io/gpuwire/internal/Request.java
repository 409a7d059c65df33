package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * An invocation's arguments, checked and bound to a session: its shape, and the request message.
 * Only the calling thread uses it.
 */
final class Request implements RuleInputs {
  final Invocation call;

  /** Null if the call must wait whatever has succeeded before. */
  final Shape shape;

  /** Null, or the parameters of a kernel. */
  byte[] parameters;

  /** Whether it launches what one of its handles holds. */
  boolean launchesHandle;

  private final Field[] fields;
  private final Handles live;
  private final Handle[] handles;
  private final HostRegions regions;
  private final RequestWriter writer;
  private final Shape.Builder words = new Shape.Builder();
  private final long[] addresses;
  private int addressCount;
  private boolean hasShape = true;
  private Bulk bulk;
  private boolean chunked;

  /** A copy of more than {@code inlineBytes} leaves its bytes out. */
  Request(
      Invocation call, Handles live, HostRegions regions, ContextStack contexts, long inlineBytes)
      throws Refusal {
    this.call = call;
    this.live = live;
    this.regions = regions;
    this.fields = call.operation.fields;
    this.handles = new Handle[fields.length];
    this.addresses = new long[fields.length];
    this.writer = new RequestWriter(call.operation);
    // Rules may name any handle, so those come first.
    for (int i = 0; i < call.operation.requestFields; i++) {
      if (fields[i].kind() != 0) {
        handles[i] = live.find(call.numbers[i], fields[i].kind());
      }
    }
    words.add(call.operation.id);
    words.add(contexts.device());
    words.add(contexts.contextOf(call));
    for (int i = 0; i < fields.length; i++) {
      switch (fields[i].role()) {
        case NUMBER -> addNumber(i);
        case USES, CREATES, DESTROYS, CHANGES -> addHandle(i);
        case SPANS, FREES -> writer.number(i, addAddress(i));
        case SCALAR -> addScalar(i);
        case HOST_IN -> addArray(i);
        case USES_MANY -> addHandles(i);
        case INPUT -> addInput(i);
        case UPLOAD, DOWNLOAD -> addBulk(i, inlineBytes);
        case OVERWRITES -> addResult(call.operation.overwritten(i));
        default -> addOutput(i);
      }
    }
    this.shape = hasShape ? words.build() : null;
  }

  @Override
  public long number(int field) {
    return call.numbers[field];
  }

  @Override
  public long trait(int field, int trait) {
    return handles[field] == null ? 0 : handles[field].trait(trait);
  }

  /** The value of a field's size rule. */
  long size(int field) {
    return Math.max(0, call.operation.size(field, this));
  }

  /** The copy's host side, or null if there is nothing to copy. */
  Bulk bulk() {
    return bulk;
  }

  boolean isChunked() {
    return chunked;
  }

  ByteString encode() {
    return writer.finish();
  }

  /** Its device addresses, in the order of a reply's extents. */
  long[] addresses() {
    return Arrays.copyOf(addresses, addressCount);
  }

  /** Whether each device address has room for its extent. */
  boolean fits(List<Long> extents, Allocations allocations) {
    if (extents.size() != addressCount) {
      return false;
    }
    for (int i = 0; i < addressCount; i++) {
      if (!allocations.fits(addresses[i], extents.get(i))) {
        return false;
      }
    }
    return true;
  }

  private void addNumber(int field) {
    writer.number(field, number(field));
    words.add(fields[field].unshaped() ? call.operation.size(field, this) : number(field));
  }

  private void addHandle(int field) {
    long id = number(field);
    writer.number(field, id);
    Field spec = fields[field];
    launchesHandle |= spec.address();
    if (spec.role() == Role.CREATES) {
      return;
    }
    if (spec.role() == Role.USES || handles[field] == null) {
      addUse(handles[field], id, spec.kind());
    } else {
      words.add(-1 - handles[field].setting(spec.dependsOn()));
      words.add(spec.role() == Role.CHANGES ? handles[field].creation : 0);
    }
  }

  private void addUse(Handle handle, long id, int kind) {
    if (handle != null) {
      live.describe(handle, words);
    } else {
      hasShape &= Handles.isPredefined(id, kind);
      words.add(id);
    }
  }

  private void addHandles(int field) throws Refusal {
    Outputs.requireElements(call, field, size(field));
    long[] ids = new long[(int) size(field)];
    int kind = fields[field].kind();
    for (int i = 0; i < ids.length; i++) {
      ids[i] = PointerAccess.address(((NativePointerObject[]) call.objects[field])[i]);
      addUse(live.find(ids[i], kind), ids[i], kind);
    }
    writer.packed(field, ids);
  }

  private long addAddress(int field) throws Refusal {
    if (PointerAccess.isHost((NativePointerObject) call.objects[field])) {
      call.numbers[field] = regions.deviceAddress((Pointer) call.objects[field]);
      if (number(field) == 0) {
        throw new Refusal(
            call.names[field] + " points to host memory, but must be a device pointer");
      }
    }
    long address = number(field);
    // The driver's memsets need up to four bytes.
    boolean fills = call.operation.copies() && call.function.startsWith("cuMemset");
    long alignment = Long.lowestOneBit(address | (fills ? 4 : call.operation.maxAlignment));
    addresses[addressCount++] = address;
    long firstEqual = 0;
    while (addresses[(int) firstEqual] != address) {
      firstEqual++;
    }
    words.add(address == 0 ? 0 : (firstEqual << Short.SIZE) | alignment);
    return address;
  }

  private void addScalar(int field) throws Refusal {
    Pointer pointer = (Pointer) call.objects[field];
    if (call.operation.onDevice(field, this) != 0) {
      writer.deviceScalar(field, addAddress(field));
    } else if (!PointerAccess.isHost(pointer) && number(field) == 0) {
      words.add(0);
    } else {
      byte[] value = readScalar(field, pointer);
      writer.hostScalar(field, value);
      words.add(1);
      if (!fields[field].unshaped()) {
        for (byte one : value) {
          words.add(one);
        }
      }
    }
  }

  private byte[] readScalar(int field, Pointer pointer) throws Refusal {
    byte[] value = new byte[Math.toIntExact(size(field))];
    int length = value.length;
    HostMemory memory;
    try {
      memory = HostMemory.forReading(pointer, call.names[field], length);
    } catch (Refusal refusal) {
      length = Math.toIntExact(call.operation.least(field, this));
      if (length == 0) {
        throw refusal;
      }
      memory = HostMemory.forReading(pointer, call.names[field], length);
    }
    memory.move(0, value, 0, length, /* store= */ false);
    return value;
  }

  /** Where a scalar that the call overwrites lies in host memory. Null if it is not there. */
  HostMemory hostResult(int scalar) throws Refusal {
    Pointer pointer = (Pointer) call.objects[scalar];
    return PointerAccess.isHost(pointer) && call.operation.onDevice(scalar, this) == 0
        ? HostMemory.forWriting(pointer, call.names[scalar], size(scalar))
        : null;
  }

  private void addOutput(int field) throws Refusal {
    Outputs.checkRoom(call, field);
    int flag = fields[field].nullFlag();
    if (flag >= 0) {
      call.numbers[flag] = call.objects[field] == null ? 1 : 0;
      addNumber(flag);
    }
  }

  private void addResult(int scalar) throws Refusal {
    hasShape &= hostResult(scalar) == null; // Only a reply can bring it to the host.
  }

  private void addBytes(int field, long count) throws Refusal {
    byte[] bytes;
    if (call.objects[field] instanceof byte[] array && array.length == count) {
      bytes = array;
    } else {
      Pointer source =
          call.objects[field] instanceof byte[] array
              ? Pointer.to(array)
              : (Pointer) call.objects[field];
      bytes = HostMemory.read(source, call.names[field], count);
    }
    words.add(count);
    hasShape &= call.operation.indexOf(Role.CREATES) < 0;
    writer.bytes(field, bytes);
    if (fields[field].address() && (parameters == null || parameters.length == 0)) {
      parameters = bytes;
    }
  }

  private void addArray(int field) throws Refusal {
    long count = call.objects[field] == null && fields[field].nullable() ? 0 : size(field);
    if (fields[field].type() == Type.BYTES) {
      addBytes(field, count);
      return;
    }
    Outputs.requireElements(call, field, count);
    call.numbers[field] = count;
    long[] elements = new long[(int) count];
    words.add(elements.length);
    for (int i = 0; i < elements.length; i++) {
      elements[i] = fields[field].type().widen(NumberArrays.bits(call.objects[field], i));
      if (fields[field].address()) {
        words.add(elements[i] == 0 ? 0 : Long.lowestOneBit(elements[i] | 256));
      } else if (!fields[field].unshaped()) {
        words.add(elements[i]);
      }
    }
    writer.packed(field, elements);
  }

  private void addInput(int field) throws Refusal {
    Object value = call.objects[field];
    if (value == null) {
      if (!fields[field].nullable()) {
        throw new Refusal(call.names[field] + " is null");
      }
      words.add(-1);
      return;
    }
    ByteString bytes =
        value instanceof String text
            ? ByteString.copyFromUtf8(text)
            : MessageWriter.encode(fields[field].struct(), value);
    words.add(bytes.size());
    for (byte one : bytes) {
      words.add(one);
    }
    writer.delimited(field, bytes);
  }

  private void addBulk(int field, long inlineBytes) throws Refusal {
    Rows rows = call.operation.rows(this);
    if (!rows.canBeCopied()) {
      hasShape = false; // The worker says which status that is.
      return;
    }
    bulk =
        new Bulk(
            (Pointer) call.objects[field],
            call.names[field],
            rows,
            fields[field].role() == Role.DOWNLOAD);
    chunked = bulk.size > inlineBytes;
    if (!chunked && !bulk.isDownload) {
      byte[] packed = new byte[(int) bulk.size];
      bulk.move(0, packed, 0, packed.length);
      writer.bytes(field, packed);
    }
  }
}
