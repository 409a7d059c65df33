package jcuda.driver;

import io.gpuwire.internal.Names;

/** Names an allocation for the other sessions of the same server. */
public class CUipcMemHandle {
  // Programs read this field by reflection, so it has JCuda's name.
  final byte[] reserved = new byte[64];

  public CUipcMemHandle() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
