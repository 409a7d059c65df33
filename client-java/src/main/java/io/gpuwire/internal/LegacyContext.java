package io.gpuwire.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import jcuda.PointerAccess;
import jcuda.jcublas.cublasHandle;

/**
 * The state of cuBLAS's legacy API. As in cuBLAS, each device has one implicit handle and one last
 * status for all threads. The first call makes the handle, and {@code cublasShutdown} or {@code
 * cudaDeviceReset} ends it. Each session has its own. Thread-safe.
 */
public final class LegacyContext {
  private static final int BLAS_KIND = 3;
  private static final Map<SessionCore, Map<Integer, LegacyContext>> contexts = new WeakHashMap<>();

  private final ReentrantLock lock = new ReentrantLock();

  // Guarded by the lock.
  private cublasHandle handle;
  private int status;

  private LegacyContext() {}

  /** That of the calling thread's session and device. */
  public static LegacyContext current() {
    SessionCore session = ThreadState.current().session();
    Connection connection = session.connectionIfAny();
    int device = connection == null ? 0 : connection.device();
    synchronized (contexts) {
      return contexts
          .computeIfAbsent(session, unused -> new HashMap<>())
          .computeIfAbsent(device, unused -> new LegacyContext());
    }
  }

  /** Makes a call with the handle, after {@code create} has made one if there is none. */
  public Result call(Function<cublasHandle, Result> create, Function<cublasHandle, Result> call) {
    cublasHandle live;
    lock.lock();
    try {
      forgetDeadHandle();
      if (handle == null) {
        cublasHandle fresh = new cublasHandle();
        Result created = create.apply(fresh);
        if (!created.succeeded()) {
          return created;
        }
        handle = fresh;
      }
      live = handle;
    } finally {
      lock.unlock();
    }
    return call.apply(live);
  }

  public Result close(Function<cublasHandle, Result> destroy) {
    lock.lock();
    try {
      forgetDeadHandle();
      status = 0;
      return handle == null ? Result.SUCCESS : destroy.apply(handle);
    } finally {
      lock.unlock();
    }
  }

  /** Keeps a status, and gives the one before. */
  public int swapStatus(int next) {
    lock.lock();
    try {
      forgetDeadHandle();
      int previous = status;
      status = next;
      return previous;
    } finally {
      lock.unlock();
    }
  }

  private void forgetDeadHandle() {
    if (handle == null) {
      return;
    }
    Connection connection = ThreadState.current().session().connectionIfAny();
    if (connection == null || !connection.isLive(PointerAccess.address(handle), BLAS_KIND)) {
      handle = null;
      status = 0;
    }
  }
}
