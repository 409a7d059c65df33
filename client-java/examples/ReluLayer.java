import static jcuda.jcudnn.cudnnActivationMode.CUDNN_ACTIVATION_RELU;
import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;

import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnActivationDescriptor;

/** Replaces negative values by zero. */
final class ReluLayer extends Layer {
  private final cudnnActivationDescriptor relu = new cudnnActivationDescriptor();

  ReluLayer(Gpu gpu, Tensor x) {
    super(gpu, x, x.channels, x.side);
    JCudnn.cudnnCreateActivationDescriptor(relu);
    gpu.onClose(() -> JCudnn.cudnnDestroyActivationDescriptor(relu));
    JCudnn.cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0);
  }

  @Override
  void forward() {
    JCudnn.cudnnActivationForward(
        gpu.dnn, relu, Gpu.ONE, x.descriptor, x.values, Gpu.ZERO, y.descriptor, y.values);
  }

  @Override
  void backward(float rate) {
    JCudnn.cudnnActivationBackward(
        gpu.dnn,
        relu,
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
