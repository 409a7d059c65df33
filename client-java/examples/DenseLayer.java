import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;

import java.util.Random;
import jcuda.jcublas.JCublas2;

/** Connects every input to every output. To cuBLAS, an image is a column. */
final class DenseLayer extends Layer {
  private final Parameters parameters;
  private final Tensor w;
  private final int in;
  private final int out;

  DenseLayer(Gpu gpu, Tensor x, int outputs, Random random) {
    super(gpu, x, outputs, 1);
    in = x.sizeOfOne();
    out = outputs;
    parameters = new Parameters(gpu, out, in, 1, random);
    w = parameters.weights;
  }

  @Override
  void forward() {
    JCublas2.cublasSgemm(
        gpu.blas,
        CUBLAS_OP_T,
        CUBLAS_OP_N,
        out,
        x.images,
        in,
        Gpu.ONE,
        w.values,
        in,
        x.values,
        in,
        Gpu.ZERO,
        y.values,
        out);
    parameters.addBiases(y);
  }

  @Override
  void backward(float rate) {
    JCublas2.cublasSgemm(
        gpu.blas,
        CUBLAS_OP_N,
        CUBLAS_OP_N,
        in,
        x.images,
        out,
        Gpu.ONE,
        w.values,
        in,
        y.gradient,
        out,
        Gpu.ZERO,
        x.gradient,
        in);
    JCublas2.cublasSgemm(
        gpu.blas,
        CUBLAS_OP_N,
        CUBLAS_OP_T,
        in,
        out,
        x.images,
        Gpu.ONE,
        x.values,
        in,
        y.gradient,
        out,
        Parameters.MOMENTUM,
        w.gradient,
        in);
    parameters.learn(y, rate);
  }
}
