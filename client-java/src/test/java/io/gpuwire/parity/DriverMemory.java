package io.gpuwire.parity;

/** The driver's memory, arrays and texture objects. */
final class DriverMemory implements Family {}
