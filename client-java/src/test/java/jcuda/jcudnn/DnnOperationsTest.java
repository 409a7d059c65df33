package jcuda.jcudnn;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newTensor;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcudnn.JCudnn.cudnnBatchNormalizationForwardTraining;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.JCudnn.cudnnCreateDropoutDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateReduceTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateTensorTransformDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnDeriveBNTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnDeriveNormTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnDestroyTensorTransformDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnDropoutForward;
import static jcuda.jcudnn.JCudnn.cudnnDropoutGetStatesSize;
import static jcuda.jcudnn.JCudnn.cudnnGetDropoutDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnGetReductionIndicesSize;
import static jcuda.jcudnn.JCudnn.cudnnInitTransformDest;
import static jcuda.jcudnn.JCudnn.cudnnReduceTensor;
import static jcuda.jcudnn.JCudnn.cudnnScaleTensor;
import static jcuda.jcudnn.JCudnn.cudnnSetDropoutDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetReduceTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensorTransformDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnTransformTensor;
import static jcuda.jcudnn.JCudnn.cudnnTransformTensorEx;
import static jcuda.jcudnn.cudnnBatchNormMode.CUDNN_BATCHNORM_SPATIAL;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_DOUBLE;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnFoldingDirection.CUDNN_TRANSFORM_FOLD;
import static jcuda.jcudnn.cudnnIndicesType.CUDNN_32BIT_INDICES;
import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;
import static jcuda.jcudnn.cudnnNormMode.CUDNN_NORM_PER_CHANNEL;
import static jcuda.jcudnn.cudnnReduceTensorIndices.CUDNN_REDUCE_TENSOR_FLATTENED_INDICES;
import static jcuda.jcudnn.cudnnReduceTensorOp.CUDNN_REDUCE_TENSOR_MAX;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_NOT_SUPPORTED;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.SessionFixture;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import jcuda.Pointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tensor operations, normalisation and dropout, on values that can be checked by hand. */
class DnnOperationsTest extends SessionFixture {
  private static final Pointer ONE = host(1);
  private static final Pointer ZERO = host(0);
  private static final long ROOM = 16 << 20;

  private final cudnnHandle dnn = new cudnnHandle();
  private final long[] size = {-1};

  @BeforeEach
  void createHandle() {
    ok(cudnnCreate(dnn));
  }

  @Test
  void transformsTakeNullArraysAndRememberTheirResult() {
    Pointer x = upload(1, 2, 3, 4);
    Pointer y = allocate(24);
    Pointer[] beta = {ZERO};
    int[] status = {-1};
    Runnable pad =
        () -> {
          cudnnTensorTransformDescriptor transform = new cudnnTensorTransformDescriptor();
          ok(cudnnCreateTensorTransformDescriptor(transform));
          ok(
              cudnnSetTensorTransformDescriptor(
                  transform,
                  4,
                  CUDNN_TENSOR_NCHW,
                  null,
                  new int[] {0, 0, 0, 1},
                  null,
                  CUDNN_TRANSFORM_FOLD));
          cudnnTensorDescriptor from = newTensor(1, 1, 2, 2);
          cudnnTensorDescriptor to = newTensor(1, 1, 1, 1);
          size[0] = -1;
          ok(cudnnInitTransformDest(transform, from, to, size));
          assertEquals(24, size[0]);
          status[0] = cudnnTransformTensorEx(dnn, transform, host(2), from, x, beta[0], to, y);
          ok(cudnnDestroyTensorTransformDescriptor(transform));
        };
    pad.run();
    assertEquals(0, waitsDuring(pad));
    ok(status[0]);
    assertHolds(y, 2, 4, 0, 6, 8, 0);
    beta[0] = ONE; // Padding takes none.
    pad.run();
    assertEquals(CUDNN_STATUS_NOT_SUPPORTED, status[0]);
  }

  @Test
  void conversionToDoubleTakesAFloatAlpha() {
    cudnnTensorDescriptor floats = newTensor(1, 1, 1, 2);
    cudnnTensorDescriptor doubles = newTensor(1, 1, 1, 2);
    ok(cudnnSetTensor4dDescriptor(doubles, CUDNN_TENSOR_NCHW, CUDNN_DATA_DOUBLE, 1, 1, 1, 2));
    Pointer x = upload(1, 2);
    Pointer y = allocate(16);
    ok(cudnnTransformTensor(dnn, host(3), floats, x, ZERO, doubles, y));
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "overrun alpha",
        cudnnTransformTensor(dnn, ONE, doubles, y, ZERO, floats, x));
    ok(
        cudnnTransformTensor(
            dnn, Pointer.to(new double[] {2}), doubles, y, Pointer.to(new double[1]), floats, x));
    assertHolds(x, 6, 12);
  }

  @Test
  void reductionFindsTheLargestAndItsPlace() {
    cudnnReduceTensorDescriptor reduce = new cudnnReduceTensorDescriptor();
    ok(cudnnCreateReduceTensorDescriptor(reduce));
    ok(
        cudnnSetReduceTensorDescriptor(
            reduce,
            CUDNN_REDUCE_TENSOR_MAX,
            CUDNN_DATA_FLOAT,
            CUDNN_PROPAGATE_NAN,
            CUDNN_REDUCE_TENSOR_FLATTENED_INDICES,
            CUDNN_32BIT_INDICES));
    cudnnTensorDescriptor aDesc = newTensor(2, 3, 1, 1);
    cudnnTensorDescriptor cDesc = newTensor(2, 1, 1, 1);
    ok(cudnnGetReductionIndicesSize(dnn, reduce, aDesc, cDesc, size));
    Pointer indices = allocate(size[0]);
    Pointer c = allocate(8);
    ok(
        cudnnReduceTensor(
            dnn,
            reduce,
            indices,
            size[0],
            allocate(ROOM),
            ROOM,
            ONE,
            aDesc,
            upload(1, 7, 3, 4, 5, 6),
            ZERO,
            cDesc,
            c));
    assertHolds(c, 7, 6);
    int[] places = new int[2];
    ok(cudaMemcpy(Pointer.to(places), indices, 8, cudaMemcpyDeviceToHost));
    assertArrayEquals(new int[] {1, 2}, places);
  }

  @Test
  void derivedDescriptorsDecideHowWideScalarsAre() {
    cudnnTensorDescriptor x = newTensor(1, 1, 1, 1);
    cudnnTensorDescriptor features = newTensor(1, 1, 1, 1);
    cudnnTensorDescriptor statistics = newTensor(1, 1, 1, 1);
    ok(cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NCHW, CUDNN_DATA_DOUBLE, 4, 2, 3, 3));
    ok(cudnnDeriveNormTensorDescriptor(features, statistics, x, CUDNN_NORM_PER_CHANNEL, 1));
    Pointer y = allocate(16);
    ok(cudnnSetTensor(dnn, features, y, Pointer.to(new double[] {0.1})));
    ok(cudnnScaleTensor(dnn, statistics, y, Pointer.to(new double[] {4})));
    double[] values = new double[2];
    ok(cudaMemcpy(Pointer.to(values), y, 16, cudaMemcpyDeviceToHost));
    assertArrayEquals(new double[] {0.4, 0.4}, values);
    assertFails(CUDNN_STATUS_BAD_PARAM, "overrun alpha", cudnnScaleTensor(dnn, features, y, ONE));
  }

  @Test
  void batchNormalizationTrainsWithoutWaiting() {
    cudnnTensorDescriptor desc = newTensor(2, 1, 1, 1);
    cudnnTensorDescriptor features = newTensor(1, 1, 1, 1);
    Pointer x = upload(1, 5);
    Pointer y = allocate(8);
    Pointer scale = upload(3);
    Pointer bias = upload(10);
    Pointer mean = upload(0);
    Pointer variance = upload(0);
    DoubleConsumer train =
        weight -> {
          ok(cudnnDeriveBNTensorDescriptor(features, desc, CUDNN_BATCHNORM_SPATIAL));
          ok(
              cudnnBatchNormalizationForwardTraining(
                  dnn,
                  CUDNN_BATCHNORM_SPATIAL,
                  ONE,
                  ZERO,
                  desc,
                  x,
                  desc,
                  y,
                  features,
                  scale,
                  bias,
                  weight,
                  mean,
                  variance,
                  0,
                  null,
                  null));
        };
    train.accept(0.5);
    assertEquals(0, waitsDuring(() -> train.accept(0.25)));
    assertHolds(y, 7, 13);
    assertHolds(mean, 1.875f);
    assertHolds(variance, 5);
  }

  @Test
  void dropoutKeepsItsStatesWhenGivenNone() {
    cudnnDropoutDescriptor dropout = new cudnnDropoutDescriptor();
    cudnnDropoutDescriptor stateless = new cudnnDropoutDescriptor();
    ok(cudnnCreateDropoutDescriptor(dropout));
    ok(cudnnCreateDropoutDescriptor(stateless));
    ok(cudnnDropoutGetStatesSize(dnn, size));
    Pointer states = allocate(size[0]);
    ok(cudnnSetDropoutDescriptor(dropout, dnn, 0.9f, states, size[0], 1));
    ok(cudnnSetDropoutDescriptor(dropout, dnn, 0.5f, null, 0, -2));
    ok(cudnnSetDropoutDescriptor(stateless, dnn, 0.5f, null, 0, -2));
    float[] chance = {0};
    Pointer reported = new Pointer();
    long[] seed = {0};
    ok(cudnnGetDropoutDescriptor(dropout, dnn, chance, reported, seed));
    assertEquals(List.of(0.5f, states, -2L), List.of(chance[0], reported, seed[0]));

    cudnnTensorDescriptor desc = newTensor(1, 1, 8, 8);
    Pointer x = allocate(256);
    Pointer reserve = allocate(8);
    ok(cudnnSetTensor(dnn, desc, x, host(3)));
    ok(cudnnDropoutForward(dnn, dropout, desc, x, desc, x, reserve, 8));
    assertEquals(
        CUDNN_STATUS_BAD_PARAM, cudnnDropoutForward(dnn, stateless, desc, x, desc, x, reserve, 8));
    float[] y = download(x, 64);
    assertArrayEquals(
        new double[] {0, 6},
        IntStream.range(0, 64).mapToDouble(i -> y[i]).distinct().sorted().toArray());
  }
}
