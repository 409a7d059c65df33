package io.gpuwire.internal;

import io.gpuwire.proto.v1.TransferRequest;

/** How chunks get to the worker. Thread-safe. Once the session has ended, it drops them. */
interface ChunkRoute {
  /** Gets ready for a copy, and says how many threads may usefully send its chunks. */
  int prepare(long chunks) throws Unreachable;

  /** Sends a copy's chunk with this index. Its bytes have been read on return. */
  void send(UploadChunk chunk, long index);

  /** Sends a credit, a patch or a resume. They arrive in order. */
  void send(TransferRequest request) throws Unreachable;
}
