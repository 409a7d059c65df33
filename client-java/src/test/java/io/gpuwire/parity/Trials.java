package io.gpuwire.parity;

import io.gpuwire.Session;
import io.gpuwire.parity.Cases.Counterpart;
import io.gpuwire.parity.Clients.Outcome;
import io.gpuwire.parity.Peer.CType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;

/**
 * Compares one method with its C function on random arguments. Which pointers are to the host is
 * found by trying, since Java refuses a pointer on the wrong side.
 */
final class Trials {
  private static final int MOST_TRIALS = 400;

  private final Clients clients;
  private final Pointer deviceMemory;
  private final Method method;
  private final Counterpart counterpart;

  /** For each kind of trial, the pointers that were on the host when one last succeeded. */
  private final int[] lastPlacements = new int[2];

  private Object[] lastGood;

  Trials(Clients clients, Pointer deviceMemory, Method method, Counterpart counterpart) {
    this.clients = clients;
    this.deviceMemory = deviceMemory;
    this.method = method;
    this.counterpart = counterpart;
  }

  /** Gives the number of calls that were compared. */
  int run() {
    int wanted = isRuntime() ? 24 : 6; // The runtime's copies have many directions.
    if (method.getName().matches(DnnAttributes.METHODS)) {
      wanted = DnnAttributes.TRIALS;
    }
    int compared = 0;
    for (int trial = 0; trial < MOST_TRIALS && compared < wanted; trial++) {
      Outcome expected = Cases.isLocal(method) ? Outcome.SAME_WITHOUT_REQUESTS : Outcome.SAME;
      compared += attempt(trial, compared % 2) == expected ? 1 : 0;
    }
    if (compared < wanted) {
      throw new Mismatch(
          "only "
              + compared
              + " calls have sent a request and succeeded, so it needs a case or a reason in"
              + " Cases.java. The last failure: "
              + Session.lastErrorDetail());
    }
    return compared + tryNulls();
  }

  /** A null is refused, or throws JCuda's exception, or is C's null. A null stream is legal. */
  private int tryNulls() {
    int compared = 0;
    for (int i = 0; i < lastGood.length; i++) {
      Class<?> type = method.getParameterTypes()[i];
      if (!type.isPrimitive()) {
        Object[] arguments = lastGood.clone();
        arguments[i] = null;
        if (clients.call(method, counterpart, arguments) != Outcome.REFUSED) {
          compared++;
        } else if (type == cudaStream_t.class
            && !method.getName().matches("cudaStream(Create|Destroy).*|cu.*GetStream")) {
          throw new Mismatch("it refuses a null stream");
        }
      }
    }
    return compared;
  }

  private boolean isRuntime() {
    return method.getDeclaringClass() == JCuda.class;
  }

  private Outcome attempt(int trial, int variant) {
    boolean allocates = counterpart.types().stream().anyMatch(CType::receivesAddress);
    Samples samples =
        new Samples(
            1000L * method.toString().hashCode() + trial,
            deviceMemory,
            trial % 3 == 2 && !allocates);
    Class<?>[] parameters = method.getParameterTypes();
    Object[] arguments = new Object[parameters.length];
    for (int i = 0; i < parameters.length; i++) {
      arguments[i] = samples.of(parameters[i], declared(i));
    }
    Object[] made = arguments.clone();
    Preparations.prepare(method, arguments, samples, clients, variant);

    List<Integer> movable = new ArrayList<>();
    Object[] hosts = new Object[parameters.length];
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i] == Pointer.class
          && arguments[i] == made[i]
          && (declared(i) == null || declared(i).kind() != 'A')) {
        movable.add(i);
        hosts[i] = samples.host();
      }
    }
    int placements = 1 << movable.size();
    int first = isRuntime() ? samples.random.nextInt(placements) : lastPlacements[variant];
    for (int tried = 0; tried < placements; tried++) {
      int placement = (first + tried) % placements;
      Object[] placed = arguments.clone();
      for (int bit = 0; bit < movable.size(); bit++) {
        if ((placement >> bit & 1) != 0) {
          placed[movable.get(bit)] = hosts[movable.get(bit)];
        }
      }
      Outcome outcome = clients.call(method, counterpart, placed);
      if (outcome != Outcome.REFUSED) {
        lastPlacements[variant] = placement;
        lastGood = placed;
        return outcome;
      }
    }
    return Outcome.REFUSED;
  }

  /** Null if the parameters do not pair up. */
  private CType declared(int index) {
    return counterpart.types().size() == method.getParameterCount() + 1
        ? counterpart.types().get(index + 1)
        : null;
  }
}
