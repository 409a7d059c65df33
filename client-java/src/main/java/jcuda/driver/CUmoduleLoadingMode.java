package jcuda.driver;

import io.gpuwire.internal.Names;

/** Whether a module's kernels are loaded with it or at their first use. */
public class CUmoduleLoadingMode {
  public static final int CU_MODULE_EAGER_LOADING = 1;
  public static final int CU_MODULE_LAZY_LOADING = 2;

  private CUmoduleLoadingMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmoduleLoadingMode.class, value);
  }
}
