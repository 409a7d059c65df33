package io.gpuwire.internal;

/** Describes an operation. The generator writes a subclass for each. Immutable. */
public abstract class Operation {
  final int id;
  final Mode mode;

  /** False for copies and memsets, whose status does not depend on their addresses' alignment. */
  final boolean needsAlignment;

  /** The request's fields, then the response's without its status. */
  final Field[] fields;

  final int requestFields;

  protected Operation(
      int id, Mode mode, boolean needsAlignment, int requestFields, Field... fields) {
    this.id = id;
    this.mode = mode;
    this.needsAlignment = needsAlignment;
    this.requestFields = requestFields;
    this.fields = fields;
  }

  /** The first field with this role, or -1. */
  int indexOf(Role role) {
    for (int i = 0; i < fields.length; i++) {
      if (fields[i].role() == role) {
        return i;
      }
    }
    return -1;
  }

  /** The bytes in a scalar or an allocation, or the elements in a host array. */
  protected long size(int field, RuleInputs in) {
    return 0;
  }

  /** Not zero if a scalar's pointer is a device address. */
  protected long onDevice(int field, RuleInputs in) {
    return 0;
  }

  /** The scalar whose new bytes a response's field holds. */
  protected int overwritten(int field) {
    return 0;
  }

  /** How a copy's bytes lie in host memory. */
  protected Rows rows(RuleInputs in) {
    return new Rows(0, 0, 0);
  }

  /** The status of a copy that fails, if the library has a single one for that. Else zero. */
  protected int failedCopyStatus() {
    return 0;
  }
}
