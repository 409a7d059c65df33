package jcuda.driver;

import io.gpuwire.internal.Names;

/** The value of a stream's attribute. Only the member for its {@link CUstreamAttrID} counts. */
public class CUstreamAttrValue {
  public CUaccessPolicyWindow accessPolicyWindow = new CUaccessPolicyWindow();
  public int syncPolicy;

  public CUstreamAttrValue() {}

  public CUstreamAttrValue(CUaccessPolicyWindow accessPolicyWindow, int syncPolicy) {
    this.accessPolicyWindow = accessPolicyWindow;
    this.syncPolicy = syncPolicy;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
