package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a reduction gives the indices of its results. */
public class cudnnReduceTensorIndices {
  public static final int CUDNN_REDUCE_TENSOR_NO_INDICES = 0;
  public static final int CUDNN_REDUCE_TENSOR_FLATTENED_INDICES = 1;

  private cudnnReduceTensorIndices() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnReduceTensorIndices.class, value);
  }
}
