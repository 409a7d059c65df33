package jcuda.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuwire.internal.Names;
import java.util.Arrays;
import java.util.Map;

/** What {@code cudaGetDeviceProperties} says about a device. */
public class cudaDeviceProp {
  public byte[] name = new byte[256];
  public cudaUUID uuid = new cudaUUID();
  public byte[] luid = new byte[8];
  public int luidDeviceNodeMask;
  public long totalGlobalMem;
  public long sharedMemPerBlock;
  public int regsPerBlock;
  public int warpSize;
  public long memPitch;
  public int maxThreadsPerBlock;
  public int[] maxThreadsDim = new int[3];
  public int[] maxGridSize = new int[3];
  public int clockRate;
  public long totalConstMem;
  public int major;
  public int minor;
  public long textureAlignment;
  public long texturePitchAlignment;
  public int deviceOverlap;
  public int multiProcessorCount;
  public int kernelExecTimeoutEnabled;
  public int integrated;
  public int canMapHostMemory;
  public int computeMode;
  public int maxTexture1D;
  public int maxTexture1DMipmap;
  public int maxTexture1DLinear;
  public int[] maxTexture2D = new int[2];
  public int[] maxTexture2DMipmap = new int[2];
  public int[] maxTexture2DLinear = new int[3];
  public int[] maxTexture2DGather = new int[2];
  public int[] maxTexture3D = new int[3];
  public int[] maxTexture3DAlt = new int[3];
  public int maxTextureCubemap;
  public int[] maxTexture1DLayered = new int[2];
  public int[] maxTexture2DLayered = new int[3];
  public int[] maxTextureCubemapLayered = new int[2];
  public int maxSurface1D;
  public int[] maxSurface2D = new int[2];
  public int[] maxSurface3D = new int[3];
  public int[] maxSurface1DLayered = new int[2];
  public int[] maxSurface2DLayered = new int[3];
  public int maxSurfaceCubemap;
  public int[] maxSurfaceCubemapLayered = new int[2];
  public long surfaceAlignment;
  public int concurrentKernels;
  public int ECCEnabled;
  public int pciBusID;
  public int pciDeviceID;
  public int pciDomainID;
  public int tccDriver;
  public int asyncEngineCount;
  public int unifiedAddressing;
  public int memoryClockRate;
  public int memoryBusWidth;
  public int l2CacheSize;
  public int persistingL2CacheMaxSize;
  public int maxThreadsPerMultiProcessor;
  public int streamPrioritiesSupported;
  public int globalL1CacheSupported;
  public int localL1CacheSupported;
  public long sharedMemPerMultiprocessor;
  public int regsPerMultiprocessor;
  public int managedMemory;
  public int isMultiGpuBoard;
  public int multiGpuBoardGroupID;
  public int hostNativeAtomicSupported;
  public int singleToDoublePrecisionPerfRatio;
  public int pageableMemoryAccess;
  public int concurrentManagedAccess;
  public int computePreemptionSupported;
  public int canUseHostPointerForRegisteredMem;
  public int cooperativeLaunch;
  public int cooperativeMultiDeviceLaunch;
  public long sharedMemPerBlockOptin;
  public int pageableMemoryAccessUsesHostPageTables;
  public int directManagedMemAccessFromHost;
  public int maxBlocksPerMultiProcessor;
  public int accessPolicyMaxWindowSize;
  public long reservedSharedMemPerBlock;
  public int hostRegisterSupported;
  public int sparseCudaArraySupported;
  public int hostRegisterReadOnlySupported;
  public int timelineSemaphoreInteropSupported;
  public int memoryPoolsSupported;
  public int gpuDirectRDMASupported;
  public int gpuDirectRDMAFlushWritesOptions;
  public int gpuDirectRDMAWritesOrdering;
  public int memoryPoolSupportedHandleTypes;
  public int deferredMappingCudaArraySupported;
  public int ipcEventSupported;
  public int clusterLaunch;
  public int unifiedFunctionPointers;

  public cudaDeviceProp() {}

  /** Gives {@link #name} up to its first zero. */
  public String getName() {
    return new String(name, UTF_8).split("\0", 2)[0];
  }

  /** Stores as much of the text as fits in {@link #name}, padded with zeros. */
  public void setName(String text) {
    byte[] padded = Arrays.copyOf(text.getBytes(UTF_8), name.length);
    System.arraycopy(padded, 0, name, 0, name.length);
  }

  @Override
  public String toString() {
    return "cudaDeviceProp[" + members(",") + "]";
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return "Device properties:\n    " + members("\n    ");
  }

  private String members(String separator) {
    Map<String, String> members = Names.ofMembers(this);
    members.put("name", getName());
    return Names.join(members, separator);
  }
}
