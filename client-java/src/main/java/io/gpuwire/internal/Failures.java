package io.gpuwire.internal;

/** The statuses in which a library reports the failures that gpuwire itself finds. */
public record Failures(
    int invalidValue,
    int invalidHandle,
    int outOfMemory,
    int notSupported,
    int executionFailed,
    int noServer,
    int sessionLost) {}
