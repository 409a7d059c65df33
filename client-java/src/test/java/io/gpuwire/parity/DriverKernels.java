package io.gpuwire.parity;

/** The driver's modules, functions and launches. */
final class DriverKernels implements Family {}
