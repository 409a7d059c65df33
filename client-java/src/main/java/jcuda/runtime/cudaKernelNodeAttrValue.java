package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The value of a {@link cudaKernelNodeAttrID}. No call of JCuda's runtime API takes one. */
public class cudaKernelNodeAttrValue {
  public cudaAccessPolicyWindow accessPolicyWindow;
  public int cooperative;

  public cudaKernelNodeAttrValue() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
