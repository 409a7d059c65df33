package jcuda.runtime;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** A range of device memory, and how the L2 cache treats accesses to it. */
public class cudaAccessPolicyWindow {
  public Pointer base_ptr = new Pointer();
  public long num_bytes;
  public float hitRatio;
  public int hitProp;
  public int missProp;

  public cudaAccessPolicyWindow() {}

  public cudaAccessPolicyWindow(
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
