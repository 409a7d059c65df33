package io.gpuwire.internal;

/** When a call must wait for its reply, as in options.proto. */
public enum Mode {
  WAITS,
  SYNCHRONIZES,
  PIPELINED,
  REMEMBERED
}
