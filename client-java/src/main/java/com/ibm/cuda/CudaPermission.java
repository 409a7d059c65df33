package com.ibm.cuda;

import java.security.BasicPermission;

/**
 * What a security manager is asked for: {@code loadModule}, {@code setDeviceLimit}, {@code
 * configureDeviceCache}, {@code configureDeviceSharedMemory}, {@code peerAccess.enable} or {@code
 * peerAccess.disable}.
 */
public final class CudaPermission extends BasicPermission {
  private static final long serialVersionUID = 1L;

  public CudaPermission(String name) {
    super(name);
  }

  /** There are no actions, so {@code actions} must be null or empty. */
  public CudaPermission(String name, String actions) {
    super(name);
    if (actions != null && !actions.isEmpty()) {
      throw new IllegalArgumentException("A CudaPermission has no actions: " + actions);
    }
  }
}
