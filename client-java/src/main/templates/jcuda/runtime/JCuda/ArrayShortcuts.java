package jcuda.runtime;

class ArrayShortcuts {
  /** Describes an element with so many bits in each channel. */
  public static cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return new cudaChannelFormatDesc(x, y, z, w, kind);
  }

  /** Allocates a 1D or 2D array without flags. */
  public static int cudaMallocArray(
      cudaArray array, cudaChannelFormatDesc desc, long width, long height) {
    return cudaMallocArray(array, desc, width, height, 0);
  }

  /** Allocates an array without flags. */
  public static int cudaMalloc3DArray(
      cudaArray array, cudaChannelFormatDesc desc, cudaExtent extent) {
    return cudaMalloc3DArray(array, desc, extent, 0);
  }
}
