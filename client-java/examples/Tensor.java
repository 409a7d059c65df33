import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnTensorDescriptor;

/** Square images of floats on the device, and the loss's gradient with respect to them. */
final class Tensor {
  final int images;
  final int channels;
  final int side;
  final cudnnTensorDescriptor descriptor = new cudnnTensorDescriptor();
  final Pointer values;
  final Pointer gradient;

  Tensor(Gpu gpu, int images, int channels, int side) {
    this.images = images;
    this.channels = channels;
    this.side = side;
    JCudnn.cudnnCreateTensorDescriptor(descriptor);
    gpu.onClose(() -> JCudnn.cudnnDestroyTensorDescriptor(descriptor));
    JCudnn.cudnnSetTensor4dDescriptor(
        descriptor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, images, channels, side, side);
    values = gpu.allocate(bytes());
    gradient = gpu.allocate(bytes());
  }

  int sizeOfOne() {
    return channels * side * side;
  }

  int size() {
    return images * sizeOfOne();
  }

  long bytes() {
    return (long) size() * Sizeof.FLOAT;
  }
}
