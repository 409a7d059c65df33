/** A step of the network, from tensor x to tensor y. Its methods only queue work. */
abstract class Layer {
  final Gpu gpu;
  final Tensor x;
  final Tensor y;

  Layer(Gpu gpu, Tensor x, int outputChannels, int outputSide) {
    this.gpu = gpu;
    this.x = x;
    this.y = new Tensor(gpu, x.images, outputChannels, outputSide);
  }

  /** Computes y's values from x's. */
  abstract void forward();

  /** Computes x's gradient from y's, and moves any parameters against theirs. */
  abstract void backward(float rate);
}
