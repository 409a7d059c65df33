package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Would describe a kernel. {@code cudaFuncGetAttributes} is not supported. */
public class cudaFuncAttributes {
  public long sharedSizeBytes;
  public long constSizeBytes;
  public long localSizeBytes;
  public int maxThreadsPerBlock;
  public int numRegs;
  public int ptxVersion;
  public int binaryVersion;
  public int cacheModeCA;
  public int maxDynamicSharedSizeBytes;
  public int preferredShmemCarveout;
  public int clusterDimMustBeSet;
  public int requiredClusterWidth;
  public int requiredClusterHeight;
  public int requiredClusterDepth;
  public int clusterSchedulingPolicyPreference;
  public int nonPortableClusterSizeAllowed;

  public cudaFuncAttributes() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
