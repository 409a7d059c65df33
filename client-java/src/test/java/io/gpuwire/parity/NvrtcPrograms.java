package io.gpuwire.parity;

/** NVRTC. */
final class NvrtcPrograms implements Family {}
