package jcuda.driver;

import io.gpuwire.internal.Names;

/** The value of a kernel node's attribute. Only the member for its ID counts. */
public class CUkernelNodeAttrValue {
  public CUaccessPolicyWindow accessPolicyWindow = new CUaccessPolicyWindow();
  public int cooperative;

  public CUkernelNodeAttrValue() {}

  public CUkernelNodeAttrValue(CUaccessPolicyWindow accessPolicyWindow, int cooperative) {
    this.accessPolicyWindow = accessPolicyWindow;
    this.cooperative = cooperative;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
