package jcuda.driver;

import io.gpuwire.internal.Names;

/** A graph's node that runs a function on the client. */
public class CUDA_HOST_NODE_PARAMS {
  public CUhostFn fn;
  public Object userData;

  public CUDA_HOST_NODE_PARAMS() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Host node", this);
  }
}
