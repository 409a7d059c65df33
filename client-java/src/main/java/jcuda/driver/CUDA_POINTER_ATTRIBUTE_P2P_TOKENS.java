package jcuda.driver;

import io.gpuwire.internal.Names;

/** The tokens with which a kernel driver pins an allocation for RDMA. */
public class CUDA_POINTER_ATTRIBUTE_P2P_TOKENS {
  public long p2pToken;
  public int vaSpaceToken;

  public CUDA_POINTER_ATTRIBUTE_P2P_TOKENS() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Tokens", this);
  }
}
