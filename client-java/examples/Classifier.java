import io.gpuwire.Options;
import io.gpuwire.Session;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import jcuda.CudaException;

/**
 * Classifies digits for many threads, and outlives its server. All that is on the GPU belongs to
 * one session, and is made again from the weights on the host when that is replaced.
 */
final class Classifier {
  /** A session, and its networks that no thread is using. Each has handles of its own. */
  private static final class Replica {
    final Session session = new Session(new Options());
    final Queue<Network> idle = new ConcurrentLinkedQueue<>();
  }

  private final List<float[]> weights;

  /** Requests share it, so that a session is closed only once it has none. */
  private final ReadWriteLock inUse = new ReentrantReadWriteLock();

  private volatile Replica current;

  Classifier(List<float[]> weights) {
    this.weights = weights;
  }

  /** Throws CudaException if no server can do it now. A later call tries again. */
  Prediction classify(Digit digit) {
    for (int attempt = 1; ; attempt++) {
      Replica replica = null;
      inUse.readLock().lock();
      try {
        replica = current;
        if (replica != null) {
          return classifyOn(replica, digit);
        }
      } catch (CudaException e) {
        if (attempt > 2) {
          throw e;
        }
      } finally {
        inUse.readLock().unlock();
      }
      if (!replace(replica)) {
        throw new CudaException(Session.lastErrorDetail());
      }
    }
  }

  private Prediction classifyOn(Replica replica, Digit digit) {
    Session.Scope scope = replica.session.enter();
    try {
      Network network = replica.idle.poll();
      if (network == null) {
        network = new Network(new Gpu(), new Random(0));
        network.load(weights);
      }
      Prediction prediction = network.predict(List.of(digit)).get(0);
      replica.idle.add(network);
      return prediction;
    } finally {
      scope.close();
    }
  }

  /** Moves to a new session, unless another thread has. False if no server takes one. */
  private synchronized boolean replace(Replica old) {
    if (old != current) {
      return true;
    }
    Replica fresh = new Replica();
    if (!fresh.session.connect()) {
      fresh.session.close();
      return false;
    }
    inUse.writeLock().lock();
    try {
      current = fresh;
    } finally {
      inUse.writeLock().unlock();
    }
    // With another server to go to, a drain fails no request. Without one, the session serves on.
    fresh.session.onDraining(end -> replace(fresh));
    if (old != null) {
      old.session.close();
    }
    return true;
  }
}
