package io.gpuwire.internal;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Warns of JCuda's own jars beside this one. */
final class ClassPath {
  private static final List<String> REPLACED =
      List.of("Pointer", "jcublas/JCublas2", "jcudnn/JCudnn");
  private static final List<String> LACKING =
      List.of("jcufft/JCufft", "jcurand/JCurand", "jcusparse/JCusparse", "jcusolver/JCusolver");

  private ClassPath() {}

  static void warn() {
    List<String> own = holders("io/gpuwire/Session.class");
    warn(REPLACED, own, "remove it: whichever comes first is used, and JCuda's needs a local GPU");
    warn(LACKING, own, "gpuwire lacks that library, so its calls cannot reach the server's GPU");
  }

  private static void warn(List<String> classes, List<String> own, String advice) {
    Set<String> jars = new TreeSet<>();
    classes.forEach(name -> jars.addAll(holders("jcuda/" + name + ".class")));
    jars.removeAll(own);
    jars.forEach(jar -> Log.line("JCuda's own " + jar + " is on the class path; " + advice));
  }

  private static List<String> holders(String resource) {
    ClassLoader loader =
        Objects.requireNonNullElseGet(
            ClassPath.class.getClassLoader(), ClassLoader::getSystemClassLoader);
    try {
      return Collections.list(loader.getResources(resource)).stream()
          .map(URL::toString)
          .map(url -> url.replace(resource, "").replaceAll("^(jar:)?file:|!?/$", ""))
          .toList();
    } catch (IOException e) {
      return List.of(); // A warning is not worth a failure.
    }
  }
}
