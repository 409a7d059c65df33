package jcuda.runtime;

/** Names an event for the other sessions of the same server. */
public class cudaIpcEventHandle {
  // Programs read this field by reflection, so it has JCuda's name.
  final byte[] reserved = new byte[64];

  public cudaIpcEventHandle() {}

  @Override
  public String toString() {
    return "cudaIpcEventHandle[]";
  }
}
