package jcuda.runtime;

/** Names an allocation for the other sessions of the same server. */
public class cudaIpcMemHandle {
  // Programs read this field by reflection, so it has JCuda's name.
  final byte[] reserved = new byte[64];

  public cudaIpcMemHandle() {}

  @Override
  public String toString() {
    return "cudaIpcMemHandle[]";
  }
}
