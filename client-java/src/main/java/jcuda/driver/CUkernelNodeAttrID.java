package jcuda.driver;

import io.gpuwire.internal.Names;

/** The attributes of a graph's kernel node. */
public class CUkernelNodeAttrID {
  public static final int CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW = 1;
  public static final int CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE = 2;

  private CUkernelNodeAttrID() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUkernelNodeAttrID.class, value);
  }
}
