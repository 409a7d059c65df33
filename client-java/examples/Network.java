import static jcuda.jcudnn.cudnnSoftmaxAlgorithm.CUDNN_SOFTMAX_ACCURATE;
import static jcuda.jcudnn.cudnnSoftmaxMode.CUDNN_SOFTMAX_MODE_INSTANCE;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;

/** A small convolutional network that tells digits apart, one batch at a time. */
final class Network {
  static final int BATCH = 50;
  static final int EPOCHS = 12;

  private static final float FIRST_RATE = 0.05f;

  private final Gpu gpu;
  private final List<Layer> layers = new ArrayList<>();
  private final Tensor input;
  private final Tensor probabilities;

  Network(Gpu gpu, Random random) {
    this.gpu = gpu;
    input = new Tensor(gpu, BATCH, 1, Digit.SIDE);
    layers.add(new ConvolutionLayer(gpu, input, 16, random));
    layers.add(new ReluLayer(gpu, output()));
    layers.add(new PoolingLayer(gpu, output()));
    layers.add(new ConvolutionLayer(gpu, output(), 32, random));
    layers.add(new ReluLayer(gpu, output()));
    layers.add(new DenseLayer(gpu, output(), Digit.CLASSES, random));
    probabilities = new Tensor(gpu, BATCH, Digit.CLASSES, 1);
  }

  /** Queues the classification of up to {@link #BATCH} digits. */
  void classify(List<Digit> batch) {
    float[] pixels = new float[input.size()];
    for (int i = 0; i < batch.size(); i++) {
      System.arraycopy(batch.get(i).pixels, 0, pixels, i * Digit.PIXELS, Digit.PIXELS);
    }
    JCuda.cudaMemcpy(input.values, Pointer.to(pixels), input.bytes(), cudaMemcpyHostToDevice);
    layers.forEach(Layer::forward);
    JCudnn.cudnnSoftmaxForward(
        gpu.dnn,
        CUDNN_SOFTMAX_ACCURATE,
        CUDNN_SOFTMAX_MODE_INSTANCE,
        Gpu.ONE,
        output().descriptor,
        output().values,
        Gpu.ZERO,
        probabilities.descriptor,
        probabilities.values);
  }

  /** Queues a training step on exactly {@link #BATCH} digits. */
  void train(List<Digit> batch, float rate) {
    classify(batch);
    // The gradient of the cross-entropy before the softmax: the probabilities less the truth.
    Tensor scores = output();
    float[] minusTruth = new float[scores.size()];
    for (int i = 0; i < BATCH; i++) {
      minusTruth[i * Digit.CLASSES + batch.get(i).label] = -1;
    }
    JCuda.cudaMemcpy(
        scores.gradient, Pointer.to(minusTruth), scores.bytes(), cudaMemcpyHostToDevice);
    JCublas2.cublasSaxpy(
        gpu.blas, scores.size(), Gpu.ONE, probabilities.values, 1, scores.gradient, 1);
    for (int i = layers.size() - 1; i >= 0; i--) {
      layers.get(i).backward(rate / BATCH);
    }
  }

  /** Waits for the last batch, and gives each image's probability of being each digit. */
  float[][] readProbabilities() {
    float[] all = new float[probabilities.size()];
    JCuda.cudaMemcpy(
        Pointer.to(all), probabilities.values, probabilities.bytes(), cudaMemcpyDeviceToHost);
    float[][] rows = new float[BATCH][];
    Arrays.setAll(rows, i -> Arrays.copyOfRange(all, i * Digit.CLASSES, (i + 1) * Digit.CLASSES));
    return rows;
  }

  /** Trains on every whole batch, in a new order. Gives the mean cross-entropy. */
  double trainEpoch(List<Digit> digits, int epoch, Random random) {
    Collections.shuffle(digits, random);
    double loss = 0;
    for (int first = 0; first + BATCH <= digits.size(); first += BATCH) {
      List<Digit> batch = digits.subList(first, first + BATCH);
      train(batch, FIRST_RATE * (EPOCHS + 1 - epoch) / EPOCHS);
      float[][] rows = readProbabilities();
      for (int i = 0; i < BATCH; i++) {
        loss -= Math.log(rows[i][batch.get(i).label]);
      }
    }
    return loss / digits.size();
  }

  List<Prediction> predict(List<Digit> digits) {
    List<Prediction> predictions = new ArrayList<>();
    for (int first = 0; first < digits.size(); first += BATCH) {
      List<Digit> batch = digits.subList(first, Math.min(first + BATCH, digits.size()));
      classify(batch);
      float[][] rows = readProbabilities();
      for (int i = 0; i < batch.size(); i++) {
        predictions.add(Prediction.of(batch.get(i), rows[i]));
      }
    }
    return predictions;
  }

  /** Copies what it has learned to the host. */
  List<float[]> save() {
    List<float[]> saved = new ArrayList<>();
    for (Tensor tensor : gpu.learned) {
      float[] values = new float[tensor.size()];
      JCuda.cudaMemcpy(Pointer.to(values), tensor.values, tensor.bytes(), cudaMemcpyDeviceToHost);
      saved.add(values);
    }
    return saved;
  }

  void load(List<float[]> saved) {
    for (int i = 0; i < saved.size(); i++) {
      Tensor tensor = gpu.learned.get(i);
      JCuda.cudaMemcpy(
          tensor.values, Pointer.to(saved.get(i)), tensor.bytes(), cudaMemcpyHostToDevice);
    }
  }

  private Tensor output() {
    return layers.get(layers.size() - 1).y;
  }
}
