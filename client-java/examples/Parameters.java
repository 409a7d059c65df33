import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;

/** A layer's weights and biases, trained by gradient descent with momentum. */
final class Parameters {
  /**
   * The beta of a call that computes a parameter's gradient. Keeping this much of the previous
   * gradient turns it into a running sum, which is the momentum.
   */
  static final Pointer MOMENTUM = Gpu.scalar(0.9f);

  /** An image for each output channel. */
  final Tensor weights;

  private final Gpu gpu;
  private final Tensor biases;

  Parameters(Gpu gpu, int outputs, int inputs, int side, Random random) {
    this.gpu = gpu;
    weights = new Tensor(gpu, outputs, inputs, side);
    biases = new Tensor(gpu, 1, outputs, 1);
    gpu.learned.add(weights);
    gpu.learned.add(biases);
    float[] initial = new float[weights.size()];
    for (int i = 0; i < initial.length; i++) {
      initial[i] = (float) (random.nextGaussian() * Math.sqrt(2.0 / weights.sizeOfOne()));
    }
    JCublas2.cublasSetVector(
        initial.length, Sizeof.FLOAT, Pointer.to(initial), 1, weights.values, 1);
  }

  void addBiases(Tensor output) {
    JCudnn.cudnnAddTensor(
        gpu.dnn,
        Gpu.ONE,
        biases.descriptor,
        biases.values,
        Gpu.ONE,
        output.descriptor,
        output.values);
  }

  /** Takes a step downhill. The layer has computed the weights' gradient. */
  void learn(Tensor output, float rate) {
    JCudnn.cudnnConvolutionBackwardBias(
        gpu.dnn,
        Gpu.ONE,
        output.descriptor,
        output.gradient,
        MOMENTUM,
        biases.descriptor,
        biases.gradient);
    for (Tensor tensor : new Tensor[] {weights, biases}) {
      JCublas2.cublasSaxpy(
          gpu.blas, tensor.size(), Gpu.scalar(-rate), tensor.gradient, 1, tensor.values, 1);
    }
  }
}
