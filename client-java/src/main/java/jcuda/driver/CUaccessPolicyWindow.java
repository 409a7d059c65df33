package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** A range of device memory, and how the L2 cache treats accesses to it. */
public class CUaccessPolicyWindow {
  public Pointer base_ptr = new Pointer();
  public long num_bytes;
  public float hitRatio;
  public int hitProp;
  public int missProp;

  public CUaccessPolicyWindow() {}

  public CUaccessPolicyWindow(
      Pointer base_ptr, long num_bytes, float hitRatio, int hitProp, int missProp) {
    this.base_ptr = base_ptr;
    this.num_bytes = num_bytes;
    this.hitRatio = hitRatio;
    this.hitProp = hitProp;
    this.missProp = missProp;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
