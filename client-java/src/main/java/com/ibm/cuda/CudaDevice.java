package com.ibm.cuda;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaStream_t;

/**
 * One of the session's devices. A call on it, or on its objects, makes it the thread's current one.
 */
public final class CudaDevice {
  /** How on-chip memory is split between L1 cache and shared memory. */
  public enum CacheConfig {
    PREFER_EQUAL(3),
    PREFER_L1(2),
    PREFER_NONE(0),
    PREFER_SHARED(1);

    final int value;

    CacheConfig(int value) {
      this.value = value;
    }
  }

  /** The limits that a device has. */
  public enum Limit {
    DEV_RUNTIME_PENDING_LAUNCH_COUNT(4),
    DEV_RUNTIME_SYNC_DEPTH(3),
    MALLOC_HEAP_SIZE(2),
    PRINTF_FIFO_SIZE(1),
    STACK_SIZE(0);

    final int value;

    Limit(int value) {
      this.value = value;
    }
  }

  /** The widths of shared memory's banks. */
  public enum SharedMemConfig {
    DEFAULT_BANK_SIZE(0),
    EIGHT_BYTE_BANK_SIZE(2),
    FOUR_BYTE_BANK_SIZE(1);

    final int value;

    SharedMemConfig(int value) {
      this.value = value;
    }
  }

  public static final int ATTRIBUTE_ASYNC_ENGINE_COUNT = 40;
  public static final int ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19;
  public static final int ATTRIBUTE_CLOCK_RATE = 13;
  public static final int ATTRIBUTE_COMPUTE_CAPABILITY = -1;
  public static final int ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
  public static final int ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
  public static final int ATTRIBUTE_COMPUTE_MODE = 20;
  public static final int ATTRIBUTE_CONCURRENT_KERNELS = 31;
  public static final int ATTRIBUTE_ECC_ENABLED = 32;
  public static final int ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37;
  public static final int ATTRIBUTE_INTEGRATED = 18;
  public static final int ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17;
  public static final int ATTRIBUTE_L2_CACHE_SIZE = 38;
  public static final int ATTRIBUTE_MAX_BLOCK_DIM_X = 2;
  public static final int ATTRIBUTE_MAX_BLOCK_DIM_Y = 3;
  public static final int ATTRIBUTE_MAX_BLOCK_DIM_Z = 4;
  public static final int ATTRIBUTE_MAX_GRID_DIM_X = 5;
  public static final int ATTRIBUTE_MAX_GRID_DIM_Y = 6;
  public static final int ATTRIBUTE_MAX_GRID_DIM_Z = 7;
  public static final int ATTRIBUTE_MAX_PITCH = 11;
  public static final int ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12;
  public static final int ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8;
  public static final int ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1;
  public static final int ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS = 62;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH = 61;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH = 55;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT = 57;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT = 64;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS = 65;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH = 63;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH = 56;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH = 60;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT = 59;
  public static final int ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH = 58;
  public static final int ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS = 68;
  public static final int ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH = 67;
  public static final int ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH = 66;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS = 43;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH = 42;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH = 69;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH = 77;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT = 46;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH = 45;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT = 23;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT = 28;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS = 29;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH = 27;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT = 71;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH = 72;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH = 70;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT = 74;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH = 73;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH = 22;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH = 26;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE = 49;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT = 25;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE = 48;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH = 24;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE = 47;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS = 54;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH = 53;
  public static final int ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH = 52;
  public static final int ATTRIBUTE_MEMORY_CLOCK_RATE = 36;
  public static final int ATTRIBUTE_MULTIPROCESSOR_COUNT = 16;
  public static final int ATTRIBUTE_PCI_BUS_ID = 33;
  public static final int ATTRIBUTE_PCI_DEVICE_ID = 34;
  public static final int ATTRIBUTE_PCI_DOMAIN_ID = 50;
  public static final int ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED = 78;
  public static final int ATTRIBUTE_SURFACE_ALIGNMENT = 30;
  public static final int ATTRIBUTE_TCC_DRIVER = 35;
  public static final int ATTRIBUTE_TEXTURE_ALIGNMENT = 14;
  public static final int ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT = 51;
  public static final int ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9;
  public static final int ATTRIBUTE_UNIFIED_ADDRESSING = 41;
  public static final int ATTRIBUTE_WARP_SIZE = 10;
  public static final int COMPUTE_MODE_DEFAULT = 0;
  public static final int COMPUTE_MODE_PROCESS_EXCLUSIVE = 3;
  public static final int COMPUTE_MODE_PROHIBITED = 2;
  public static final int COMPUTE_MODE_THREAD_EXCLUSIVE = 1;
  public static final int FLAG_LMEM_RESIZE_TO_MAX = 16;
  public static final int FLAG_MAP_HOST = 8;
  public static final int FLAG_SCHED_AUTO = 0;
  public static final int FLAG_SCHED_BLOCKING_SYNC = 4;
  public static final int FLAG_SCHED_SPIN = 1;
  public static final int FLAG_SCHED_YIELD = 2;
  public static final int MASK_SCHED = 7;

  private final int id;

  /** The number is checked at the first use. */
  public CudaDevice(int deviceId) {
    this.id = deviceId;
  }

  public static int getCount() throws CudaException {
    return Cuda.getDeviceCount();
  }

  public static int getDriverVersion() throws CudaException {
    return Cuda.getDriverVersion();
  }

  public static int getRuntimeVersion() throws CudaException {
    return Cuda.getRuntimeVersion();
  }

  public int getDeviceId() {
    return id;
  }

  public String getName() throws CudaException {
    cudaDeviceProp properties = new cudaDeviceProp();
    Calls.check(() -> JCuda.cudaGetDeviceProperties(properties, id));
    return properties.getName();
  }

  /** Gives an attribute. {@link #ATTRIBUTE_COMPUTE_CAPABILITY} is 90 for 9.0. */
  public int getAttribute(int attribute) throws CudaException {
    if (attribute == ATTRIBUTE_COMPUTE_CAPABILITY) {
      return 10 * getAttribute(ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
          + getAttribute(ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }
    return Calls.ask(value -> JCuda.cudaDeviceGetAttribute(value, attribute, id));
  }

  public long getFreeMemory() throws CudaException {
    return askLong(free -> JCuda.cudaMemGetInfo(free, new long[1]));
  }

  public long getTotalMemory() throws CudaException {
    return askLong(total -> JCuda.cudaMemGetInfo(new long[1], total));
  }

  /** Gives the most urgent priority, which is the lowest number. */
  public int getGreatestStreamPriority() throws CudaException {
    return ask(greatest -> JCuda.cudaDeviceGetStreamPriorityRange(new int[1], greatest));
  }

  public int getLeastStreamPriority() throws CudaException {
    return ask(least -> JCuda.cudaDeviceGetStreamPriorityRange(least, new int[1]));
  }

  public long getLimit(Limit limit) throws CudaException {
    return askLong(value -> JCuda.cudaDeviceGetLimit(value, limit.value));
  }

  public void setLimit(Limit limit, long value) throws CudaException {
    Calls.require("setDeviceLimit");
    run(() -> JCuda.cudaDeviceSetLimit(limit.value, value));
  }

  public CacheConfig getCacheConfig() throws CudaException {
    int value = ask(JCuda::cudaDeviceGetCacheConfig);
    return Arrays.stream(CacheConfig.values())
        .filter(c -> c.value == value)
        .findAny()
        .orElseThrow();
  }

  public void setCacheConfig(CacheConfig config) throws CudaException {
    Calls.require("configureDeviceCache");
    run(() -> JCuda.cudaDeviceSetCacheConfig(config.value));
  }

  public SharedMemConfig getSharedMemConfig() throws CudaException {
    int value = ask(JCuda::cudaDeviceGetSharedMemConfig);
    return Arrays.stream(SharedMemConfig.values())
        .filter(c -> c.value == value)
        .findAny()
        .orElseThrow();
  }

  public void setSharedMemConfig(SharedMemConfig config) throws CudaException {
    Calls.require("configureDeviceSharedMemory");
    run(() -> JCuda.cudaDeviceSetSharedMemConfig(config.value));
  }

  public boolean canAccessPeer(CudaDevice peerDevice) throws CudaException {
    return Calls.ask(can -> JCuda.cudaDeviceCanAccessPeer(can, id, peerDevice.id)) != 0;
  }

  public void enablePeerAccess(CudaDevice peerDevice) throws CudaException {
    Calls.require("peerAccess.enable");
    run(() -> JCuda.cudaDeviceEnablePeerAccess(peerDevice.id, 0));
  }

  public void disablePeerAccess(CudaDevice peerDevice) throws CudaException {
    Calls.require("peerAccess.disable");
    run(() -> JCuda.cudaDeviceDisablePeerAccess(peerDevice.id));
  }

  /** Like {@link CudaStream#addCallback}, for the default stream. */
  public void addCallback(Runnable callback) throws CudaException {
    addCallback(null, callback);
  }

  void addCallback(cudaStream_t stream, Runnable callback) throws CudaException {
    Objects.requireNonNull(callback, "callback");
    run(() -> JCuda.cudaStreamAddCallback(stream, (s, status, data) -> callback.run(), null, 0));
  }

  /** Waits for all the device's work. */
  public void synchronize() throws CudaException {
    run(JCuda::cudaDeviceSynchronize);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CudaDevice device && device.id == id;
  }

  @Override
  public int hashCode() {
    return id;
  }

  /** Gives the status of a call on this device as a {@link CudaError}. */
  int code(IntSupplier call) {
    return Calls.code(selecting(call));
  }

  void run(IntSupplier call) throws CudaException {
    Calls.check(selecting(call));
  }

  int ask(ToIntFunction<int[]> call) throws CudaException {
    return Calls.ask(result -> selecting(() -> call.applyAsInt(result)).getAsInt());
  }

  private long askLong(ToIntFunction<long[]> call) throws CudaException {
    long[] result = new long[1];
    run(() -> call.applyAsInt(result));
    return result[0];
  }

  private IntSupplier selecting(IntSupplier call) {
    return () -> {
      int status = JCuda.cudaSetDevice(id);
      return status == 0 ? call.getAsInt() : status;
    };
  }
}
