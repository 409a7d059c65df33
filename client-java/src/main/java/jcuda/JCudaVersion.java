package jcuda;

import io.gpuwire.Session;

/** The JCuda release whose API this library has. */
public class JCudaVersion {
  private JCudaVersion() {}

  public static String get() {
    return "12.6.0";
  }

  /** Whether CUDA calls can be made. Connects the calling thread's session if need be. */
  public static boolean isAvailable() {
    return Session.current().connect();
  }
}
