package io.gpuwire.internal;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Describes an operation. The generator writes a subclass for each. Immutable. */
public abstract class Operation {
  /** A trait's new value, for the handle of a field that the call changes. */
  public record NewTrait(int field, int trait, long value) {}

  final int id;
  final Mode mode;

  /** The largest alignment of an address that the status can depend on. */
  final int maxAlignment;

  /** The request's fields, then the response's without its status. */
  final Field[] fields;

  final int requestFields;
  final int[] keptFields;

  private final int[] firstByRole = new int[Role.values().length];

  @SuppressWarnings("EnumOrdinal")
  protected Operation(
      int id, Mode mode, boolean needsAlignment, int requestFields, Field... fields) {
    this.id = id;
    this.mode = mode;
    this.requestFields = requestFields;
    this.fields = fields;
    this.keptFields = IntStream.range(0, requestFields).filter(i -> fields[i].kept()).toArray();
    Arrays.fill(firstByRole, -1);
    for (int i = fields.length - 1; i >= 0; i--) {
      firstByRole[fields[i].role().ordinal()] = i;
    }
    // A workspace, which a handle keeps, needs the most.
    this.maxAlignment = !needsAlignment ? 1 : indexOf(Role.CHANGES) >= 0 ? 256 : 16;
  }

  /** Whether it is a copy or a memset. */
  boolean copies() {
    return maxAlignment == 1;
  }

  /** The first field with this role, or -1. */
  @SuppressWarnings("EnumOrdinal") // Every call asks several times.
  final int indexOf(Role role) {
    return firstByRole[role.ordinal()];
  }

  /**
   * The bytes in a scalar or an allocation, the elements in a host array, or what stands for an
   * unshaped number.
   */
  protected long size(int field, RuleInputs in) {
    return 0;
  }

  /** Not zero if a scalar's pointer is a device address. */
  protected long onDevice(int field, RuleInputs in) {
    return 0;
  }

  /** The fewest bytes that will do for a scalar. Zero if it needs its whole size. */
  protected long least(int field, RuleInputs in) {
    return 0;
  }

  protected List<NewTrait> newTraits(RuleInputs in) {
    return List.of();
  }

  /** The scalar whose new bytes a response's field holds. */
  protected int overwritten(int field) {
    return 0;
  }

  /** How a copy's bytes lie in host memory. */
  protected Rows rows(RuleInputs in) {
    return new Rows(0, 0, 0, 0, 0);
  }

  /** The status of a copy that fails, if the library has a single one for that. Else zero. */
  protected int failedCopyStatus() {
    return 0;
  }

  /** The request's first field that is a stream. It must have one. */
  int streamField() {
    int field = 0;
    while (fields[field].kind() != Handles.STREAM_KIND) {
      field++;
    }
    return field;
  }
}
