package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The value of a stream's attribute. Only the member for its {@link cudaStreamAttrID} counts. */
public class cudaStreamAttrValue {
  public cudaAccessPolicyWindow accessPolicyWindow = new cudaAccessPolicyWindow();
  public int syncPolicy;

  public cudaStreamAttrValue() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
