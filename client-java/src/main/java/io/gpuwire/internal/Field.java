package io.gpuwire.internal;

/**
 * A field of a request or a response. options.proto explains the members.
 *
 * @param kind the HandleKind of a handle, else zero
 * @param setting which of the handle's settings the call replaces
 * @param trait which of the changed handle's traits this number becomes, or -1
 * @param nullable whether Java's null is legal in every library
 * @param struct null unless the field mirrors a C struct
 */
public record Field(
    int number,
    Type type,
    Role role,
    int kind,
    int setting,
    int trait,
    boolean unshaped,
    boolean selectsDevice,
    boolean nullable,
    StructCodec struct) {}
