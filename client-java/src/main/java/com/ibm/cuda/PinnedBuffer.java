package com.ibm.cuda;

import io.gpuwire.Session;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.Pointer;
import jcuda.runtime.JCuda;

/**
 * A direct buffer that is registered with CUDA while the program holds it. Views, such as those of
 * {@code asFloatBuffer}, can outlive it, so the memory is Java's own and not cudaMallocHost's.
 */
final class PinnedBuffer {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Set<PinnedBuffer> LIVE = ConcurrentHashMap.newKeySet();

  private final Session session = Session.current();
  private final Pointer memory;
  private final WeakReference<ByteBuffer> handedOut;

  private PinnedBuffer(Pointer memory, ByteBuffer buffer) {
    this.memory = memory;
    this.handedOut = new WeakReference<>(buffer);
  }

  static ByteBuffer allocate(int capacity) throws CudaException {
    try {
      return register(capacity);
    } catch (CudaException e) {
      if (e.code != CudaError.MemoryAllocation) {
        throw e;
      }
      // The collector does not know that pinned memory is short.
      System.gc();
      LIVE.stream().filter(live -> live.handedOut.refersTo(null)).forEach(PinnedBuffer::release);
      return register(capacity);
    }
  }

  private static ByteBuffer register(int capacity) throws CudaException {
    ByteBuffer whole;
    try {
      whole = ByteBuffer.allocateDirect(Math.max(capacity, 1));
    } catch (OutOfMemoryError e) {
      CudaException failure = new CudaException(CudaError.MemoryAllocation);
      failure.initCause(e);
      throw failure;
    }
    Pointer memory = Pointer.to(whole);
    Calls.check(
        () -> JCuda.cudaHostRegister(memory, whole.capacity(), JCuda.cudaHostRegisterPortable));
    ByteBuffer buffer = whole.slice(0, capacity);
    PinnedBuffer pinned = new PinnedBuffer(memory, buffer);
    LIVE.add(pinned);
    CLEANER.register(buffer, pinned::release);
    return buffer;
  }

  /** A second caller waits until the first has finished. */
  private synchronized void release() {
    if (!LIVE.contains(this)) {
      return;
    }
    Session.Scope scope = session.enter();
    try {
      // It fails only if the memory has gone with its session or device.
      Calls.code(() -> JCuda.cudaHostUnregister(memory));
    } finally {
      scope.close();
      LIVE.remove(this);
    }
  }
}
