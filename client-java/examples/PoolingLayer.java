import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;
import static jcuda.jcudnn.cudnnPoolingMode.CUDNN_POOLING_MAX;

import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnPoolingDescriptor;

/** Keeps the largest of each 2 by 2 pixels. */
final class PoolingLayer extends Layer {
  private final cudnnPoolingDescriptor pooling = new cudnnPoolingDescriptor();

  PoolingLayer(Gpu gpu, Tensor x) {
    super(gpu, x, x.channels, x.side / 2);
    JCudnn.cudnnCreatePoolingDescriptor(pooling);
    gpu.onClose(() -> JCudnn.cudnnDestroyPoolingDescriptor(pooling));
    JCudnn.cudnnSetPooling2dDescriptor(
        pooling, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 2, 2, 0, 0, 2, 2);
  }

  @Override
  void forward() {
    JCudnn.cudnnPoolingForward(
        gpu.dnn, pooling, Gpu.ONE, x.descriptor, x.values, Gpu.ZERO, y.descriptor, y.values);
  }

  @Override
  void backward(float rate) {
    JCudnn.cudnnPoolingBackward(
        gpu.dnn,
        pooling,
        Gpu.ONE,
        y.descriptor,
        y.values,
        y.descriptor,
        y.gradient,
        x.descriptor,
        x.values,
        Gpu.ZERO,
        x.descriptor,
        x.gradient);
  }
}
