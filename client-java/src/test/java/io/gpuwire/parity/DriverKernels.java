package io.gpuwire.parity;

import java.lang.reflect.Method;

/** The driver's modules, functions and launches. */
final class DriverKernels implements Family {
  /** These take images, JIT options, tables of parameters or a callback. KernelsTest has them. */
  @Override
  public boolean isExcused(Method method) {
    return method
        .getName()
        .matches(
            "cuModuleLoad.*|cuLink.*|cuLaunch(Cooperative)?Kernel.*"
                + "|cuOccupancyMaxPotentialBlockSize.*");
  }
}
