package io.gpuwire.parity;

import io.gpuwire.Options;
import io.gpuwire.Session;
import io.gpuwire.parity.Cases.Counterpart;
import io.gpuwire.parity.Peer.CType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** The Java client and the C++ client, which make the same calls in a session each. */
final class Clients {
  private static final Pattern NEW_HANDLE = Pattern.compile("<new (\\d+)>");
  private static final Pattern HANDLE = Pattern.compile("<(new |)(\\d+)>");

  enum Outcome {
    /** Java has refused the call, so C++ has not made it. */
    REFUSED,
    SAME_WITHOUT_REQUESTS,
    SAME
  }

  final Peer peer;

  /** From the Java client's ids to the C++ client's. */
  private final Map<Long, Long> twins = new HashMap<>();

  private long step;
  private int directBytes;
  private Session session;
  private Session.Scope scope;

  Clients(Peer peer) {
    this.peer = peer;
  }

  /** Gives each client a new session. Java's is the calling thread's from now on. */
  void startAfresh() {
    if (session != null) {
      scope.close();
      session.close();
    }
    session = new Session(new Options(peer.server, "grpc", "wait"));
    scope = session.enter();
    peer.startSession();
    peer.take(++step);
  }

  /** 64 bytes that both clients can register. */
  Pointer newDirectMemory() {
    directBytes += 64;
    return Pointer.to(peer.shared).withByteOffset(Image.BYTES - directBytes);
  }

  /** Calls a method that must succeed. */
  void call(Class<?> library, String name, Object... arguments) {
    for (Method method : library.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
        if (call(method, Cases.counterpart(method, peer), arguments) == Outcome.REFUSED) {
          throw new Mismatch("setting up has failed: " + Session.lastErrorDetail());
        }
        return;
      }
    }
    throw new Mismatch("setting up needs " + name);
  }

  /**
   * Throws if the requests differ, or what the calls leave in their arguments, or their results.
   */
  Outcome call(Method method, Counterpart counterpart, Object[] arguments) {
    Image before = image(counterpart, arguments);
    long sent = Session.current().statistics().calls();
    Object result;
    try {
      result = method.invoke(null, arguments);
    } catch (InvocationTargetException | IllegalAccessException e) {
      if (!(e.getCause() instanceof CudaException
          || isRequiredNull(method, arguments, e.getCause()))) {
        throw new Mismatch(
            "Java throws " + e.getCause() + " for " + Arrays.deepToString(arguments));
      }
      if (Session.current().statistics().calls() != sent) {
        peer.take(++step);
      }
      return Outcome.REFUSED;
    }
    String javaRequests = peer.take(step);
    before.write();
    String text = peer.call(counterpart.name());
    String cppRequests = peer.take(++step);

    pairNewHandles(javaRequests, cppRequests);
    String translated =
        HANDLE
            .matcher(javaRequests)
            .replaceAll(id -> "<$1" + twin(Long.parseLong(id.group(2))) + ">");
    if (!translated.equals(cppRequests)) {
      throw new Mismatch(
          "the requests differ\n  Java: %s\n  C++:  %s\n  The last failure in C++: %s"
              .formatted(translated, cppRequests, text));
    }
    Image after = image(counterpart, arguments);
    CType returned = counterpart.types().get(0);
    if (result instanceof String string) {
      if (!string.equals(text)) {
        throw new Mismatch("Java returns " + string + ", and C++ " + text);
      }
    } else if (returned.kind() != 'v') {
      after.addResult(returned, result);
    }
    after.requireInSharedMemory();
    return javaRequests.isEmpty() ? Outcome.SAME_WITHOUT_REQUESTS : Outcome.SAME;
  }

  private static boolean isRequiredNull(Method method, Object[] arguments, Throwable thrown) {
    return Arrays.asList(arguments).contains(null)
        && thrown instanceof NullPointerException
        && String.valueOf(thrown.getMessage())
            .matches("Parameter '\\w+' is null for " + method.getName());
  }

  private Image image(Counterpart counterpart, Object[] arguments) {
    return new Image(
        peer, counterpart.types(), counterpart.adapter().apply(arguments), this::address);
  }

  private long address(NativePointerObject object) {
    if (PointerAccess.lacksAddress(object)) {
      return peer.sharedAddress + PointerAccess.offset((Pointer) object); // See newDirectMemory.
    }
    return twin(PointerAccess.address(object));
  }

  private long twin(long id) {
    return twins.getOrDefault(id, id);
  }

  private void pairNewHandles(String javaRequests, String cppRequests) {
    List<MatchResult> java = NEW_HANDLE.matcher(javaRequests).results().toList();
    List<MatchResult> cpp = NEW_HANDLE.matcher(cppRequests).results().toList();
    for (int i = 0; i < Math.min(java.size(), cpp.size()); i++) {
      twins.put(Long.valueOf(java.get(i).group(1)), Long.valueOf(cpp.get(i).group(1)));
    }
  }
}
