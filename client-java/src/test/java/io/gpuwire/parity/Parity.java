package io.gpuwire.parity;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;

/**
 * Shows for every public method that it sends the same requests as its C function, and leaves the
 * same bytes in its arguments. An argument, if there is one, is a pattern for the methods' names.
 */
public final class Parity {
  private Parity() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    Peer peer = new Peer();
    JCuda.setLogLevel(LogLevel.LOG_QUIET);
    Clients clients = new Clients(peer);
    List<Method> methods = new ArrayList<>();
    for (Class<?> library : Cases.LIBRARIES) {
      library.getMethod("setExceptionsEnabled", boolean.class).invoke(null, true);
      Arrays.stream(library.getDeclaredMethods())
          .filter(method -> Modifier.isPublic(method.getModifiers()))
          .filter(method -> arguments.length == 0 || method.getName().matches(arguments[0]))
          .sorted(Comparator.comparing(Method::toString))
          .forEach(methods::add);
    }
    List<Method> excused = methods.stream().filter(Cases::isExcused).toList();
    methods.removeAll(excused);

    int calls = 0;
    int failures = 0;
    boolean stale = true;
    for (Method method : methods) {
      // The runtime's and driver's calls leave much behind, and a mismatch leaves the sessions
      // unlike.
      if (stale) {
        clients.startAfresh();
      }
      stale =
          method.getDeclaringClass() == JCuda.class
              || method.getDeclaringClass() == JCudaDriver.class;
      Pointer deviceMemory = new Pointer();
      clients.call(JCuda.class, "cudaMalloc", deviceMemory, (long) Samples.DEVICE_BYTES);
      try {
        calls += new Trials(clients, deviceMemory, method, Cases.counterpart(method, peer)).run();
      } catch (Mismatch mismatch) {
        failures++;
        stale = true;
        System.out.println(Cases.signature(method) + ": " + mismatch.getMessage());
      }
    }
    System.out.printf(
        "%d methods agree with C++ in %d calls, %d do not, and %d have a reason to be left out.%n",
        methods.size() - failures, calls, failures, excused.size());
    System.exit(failures == 0 && calls > 0 ? 0 : 1);
  }
}
