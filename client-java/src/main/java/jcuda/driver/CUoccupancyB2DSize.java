package jcuda.driver;

/** Gives the bytes of dynamic shared memory that a block of some size needs. */
public interface CUoccupancyB2DSize {
  long call(int blockSize);
}
