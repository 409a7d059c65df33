package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** How one {@link cudnnConvolutionBwdDataAlgo} does at a convolution's input gradient. */
public class cudnnConvolutionBwdDataAlgoPerf {
  public int algo;
  public int status;
  public float time;
  public long memory;
  public int determinism;
  public int mathType;
  public int[] reserved = new int[3];

  public cudnnConvolutionBwdDataAlgoPerf() {}

  public cudnnConvolutionBwdDataAlgoPerf(
      int algo,
      int status,
      float time,
      long memory,
      int determinism,
      int mathType,
      int[] reserved) {
    this.algo = algo;
    this.status = status;
    this.time = time;
    this.memory = memory;
    this.determinism = determinism;
    this.mathType = mathType;
    this.reserved = reserved;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
