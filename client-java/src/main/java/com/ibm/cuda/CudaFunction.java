package com.ibm.cuda;

import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/** A kernel of a loaded module. {@link CudaKernel} launches it. */
public final class CudaFunction {
  public static final int ATTRIBUTE_BINARY_VERSION = 6;
  public static final int ATTRIBUTE_CONST_SIZE_BYTES = 2;
  public static final int ATTRIBUTE_LOCAL_SIZE_BYTES = 3;
  public static final int ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0;
  public static final int ATTRIBUTE_NUM_REGS = 4;
  public static final int ATTRIBUTE_PTX_VERSION = 5;
  public static final int ATTRIBUTE_SHARED_SIZE_BYTES = 1;

  final CudaDevice device;
  final CUfunction handle = new CUfunction();

  CudaFunction(CudaDevice device) {
    this.device = device;
  }

  public int getAttribute(int attribute) throws CudaException {
    return device.ask(value -> JCudaDriver.cuFuncGetAttribute(value, attribute, handle));
  }

  public void setCacheConfig(CudaDevice.CacheConfig config) throws CudaException {
    device.run(() -> JCudaDriver.cuFuncSetCacheConfig(handle, config.value));
  }

  public void setSharedMemConfig(CudaDevice.SharedMemConfig config) throws CudaException {
    device.run(() -> JCudaDriver.cuFuncSetSharedMemConfig(handle, config.value));
  }
}
