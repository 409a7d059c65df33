package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** How a spatial transformer interpolates. */
public class cudnnSamplerType {
  public static final int CUDNN_SAMPLER_BILINEAR = 0;

  private cudnnSamplerType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnSamplerType.class, value);
  }
}
