package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The distributions of a graph's random numbers. */
public class cudnnRngDistribution {
  public static final int CUDNN_RNG_DISTRIBUTION_BERNOULLI = 0;
  public static final int CUDNN_RNG_DISTRIBUTION_UNIFORM = 1;
  public static final int CUDNN_RNG_DISTRIBUTION_NORMAL = 2;

  private cudnnRngDistribution() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRngDistribution.class, value);
  }
}
