package io.gpuwire.internal;

/** What a field means, as in options.proto. A copy's device address has the role {@code SPANS}. */
public enum Role {
  // In requests.
  NUMBER,
  USES,
  CREATES,
  DESTROYS,
  CHANGES,
  SPANS,
  FREES,
  SCALAR,
  HOST_IN,
  UPLOAD,
  // In responses.
  OUTPUT,
  HANDLE_OUTPUT,
  ALLOCATES,
  HOST_OUT,
  DOWNLOAD,
  RETURNED,
  OVERWRITES,
  // In requests again.
  INPUT,
  USES_MANY
}
