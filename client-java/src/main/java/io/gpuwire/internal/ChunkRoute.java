package io.gpuwire.internal;

import io.gpuwire.proto.v1.TransferRequest;

/** How chunks get to the worker. Thread-safe. Once the session has ended, it drops them. */
interface ChunkRoute {
  /** Gets ready for a copy, and says how many threads may usefully send its chunks. */
  int prepare(long chunks) throws Unreachable;

  /** Sends a copy's chunk with this index. Its bytes must stay as they are until release. */
  void send(UploadChunk chunk, long index);

  /** After an upload of that size. The chunks sent so far no longer need the program's memory. */
  default void release(long size) {}

  /** Sends a credit, a patch or a resume. They arrive in order. */
  void send(TransferRequest request) throws Unreachable;
}
