package io.gpuwire.parity;

import java.lang.reflect.Method;

/** NVRTC. */
final class NvrtcPrograms implements Family {
  /**
   * Each of these makes calls that depend on the answers before them. NvrtcTest has their cases.
   */
  @Override
  public boolean isExcused(Method method) {
    return method.getName().matches("nvrtc(?!Version|GetNumSupportedArchs).*");
  }
}
