package jcuda.driver;

import io.gpuwire.internal.Names;

/** Names an event for the other sessions of the same server. */
public class CUipcEventHandle {
  // Programs read this field by reflection, so it has JCuda's name.
  final byte[] reserved = new byte[64];

  public CUipcEventHandle() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
