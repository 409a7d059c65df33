package com.ibm.cuda;

/** The shape of a launch, its dynamic shared memory, and its stream: null for the default one. */
public final class CudaGrid {
  public final int blockDimX;
  public final int blockDimY;
  public final int blockDimZ;
  public final int gridDimX;
  public final int gridDimY;
  public final int gridDimZ;
  public final int sharedMemBytes;
  public final CudaStream stream;

  public CudaGrid(int gridDim, int blockDim) {
    this(new Dim3(gridDim), new Dim3(blockDim), 0, null);
  }

  public CudaGrid(int gridDim, int blockDim, CudaStream stream) {
    this(new Dim3(gridDim), new Dim3(blockDim), 0, stream);
  }

  public CudaGrid(int gridDim, int blockDim, int sharedMemBytes) {
    this(new Dim3(gridDim), new Dim3(blockDim), sharedMemBytes, null);
  }

  public CudaGrid(int gridDim, int blockDim, int sharedMemBytes, CudaStream stream) {
    this(new Dim3(gridDim), new Dim3(blockDim), sharedMemBytes, stream);
  }

  public CudaGrid(Dim3 gridDim, Dim3 blockDim) {
    this(gridDim, blockDim, 0, null);
  }

  public CudaGrid(Dim3 gridDim, Dim3 blockDim, CudaStream stream) {
    this(gridDim, blockDim, 0, stream);
  }

  public CudaGrid(Dim3 gridDim, Dim3 blockDim, int sharedMemBytes) {
    this(gridDim, blockDim, sharedMemBytes, null);
  }

  public CudaGrid(Dim3 gridDim, Dim3 blockDim, int sharedMemBytes, CudaStream stream) {
    this.gridDimX = gridDim.x;
    this.gridDimY = gridDim.y;
    this.gridDimZ = gridDim.z;
    this.blockDimX = blockDim.x;
    this.blockDimY = blockDim.y;
    this.blockDimZ = blockDim.z;
    this.sharedMemBytes = sharedMemBytes;
    this.stream = stream;
  }
}
