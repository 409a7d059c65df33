package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags with which a {@link CUipcMemHandle} is opened. */
public class CUipcMem_flags {
  public static final int CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1;

  private CUipcMem_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUipcMem_flags.class, value);
  }
}
