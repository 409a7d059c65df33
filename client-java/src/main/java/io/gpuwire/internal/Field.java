package io.gpuwire.internal;

/**
 * A field of a request or a response. options.proto explains the members.
 *
 * @param kind the HandleKind of a handle, else zero
 * @param setting which of the handle's settings the call replaces
 * @param dependsOn the setting of the changed handle on which the status depends, or -1
 * @param nullable whether Java's null is legal in every library
 * @param kept whether the changed handle points to this descriptor from then on
 * @param nullFlag the field of the request that tells whether this result is unwanted, or -1
 * @param key the number field for each of whose values there is a setting, or -1
 * @param struct null unless the field mirrors a C struct
 */
public record Field(
    int number,
    Type type,
    Role role,
    int kind,
    int setting,
    int dependsOn,
    boolean unshaped,
    boolean selectsDevice,
    boolean nullable,
    boolean kept,
    boolean partial,
    int nullFlag,
    int key,
    boolean address,
    StructCodec struct) {}
