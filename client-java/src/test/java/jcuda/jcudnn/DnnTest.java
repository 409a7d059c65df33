package jcuda.jcudnn;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newTensor;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcudnn.JCudnn.cudnnActivationBackward;
import static jcuda.jcudnn.JCudnn.cudnnActivationForward;
import static jcuda.jcudnn.JCudnn.cudnnAddTensor;
import static jcuda.jcudnn.JCudnn.cudnnConvolutionBackwardBias;
import static jcuda.jcudnn.JCudnn.cudnnConvolutionBackwardData;
import static jcuda.jcudnn.JCudnn.cudnnConvolutionBackwardFilter;
import static jcuda.jcudnn.JCudnn.cudnnConvolutionForward;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.JCudnn.cudnnCreateActivationDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateConvolutionDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateFilterDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreatePoolingDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnGetActivationDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnGetConvolutionBackwardDataAlgorithm_v7;
import static jcuda.jcudnn.JCudnn.cudnnGetConvolutionBackwardFilterAlgorithm_v7;
import static jcuda.jcudnn.JCudnn.cudnnGetConvolutionForwardAlgorithm_v7;
import static jcuda.jcudnn.JCudnn.cudnnGetConvolutionNdForwardOutputDim;
import static jcuda.jcudnn.JCudnn.cudnnGetTensorNdDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnPoolingBackward;
import static jcuda.jcudnn.JCudnn.cudnnPoolingForward;
import static jcuda.jcudnn.JCudnn.cudnnSetActivationDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetConvolution2dDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetFilter4dDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetPoolingNdDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensorNdDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSoftmaxBackward;
import static jcuda.jcudnn.JCudnn.cudnnSoftmaxForward;
import static jcuda.jcudnn.cudnnActivationMode.CUDNN_ACTIVATION_CLIPPED_RELU;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_DOUBLE;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;
import static jcuda.jcudnn.cudnnPoolingMode.CUDNN_POOLING_MAX;
import static jcuda.jcudnn.cudnnSoftmaxAlgorithm.CUDNN_SOFTMAX_ACCURATE;
import static jcuda.jcudnn.cudnnSoftmaxMode.CUDNN_SOFTMAX_MODE_CHANNEL;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_SUCCESS;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.gpuwire.testing.SessionFixture;
import jcuda.Pointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** cuDNN's descriptors and layers, on values that can be checked by hand. */
class DnnTest extends SessionFixture {
  private static final Pointer ONE = host(1);
  private static final Pointer ZERO = host(0);
  private static final long WORKSPACE_BYTES = 16 << 20;

  private final cudnnHandle dnn = new cudnnHandle();

  @BeforeEach
  void createHandle() {
    ok(cudnnCreate(dnn));
  }

  @Test
  void tensorDescriptorReadsBack() {
    cudnnTensorDescriptor tensor = newTensor(1, 1, 1, 1);
    ok(
        cudnnSetTensorNdDescriptor(
            tensor, CUDNN_DATA_DOUBLE, 3, new int[] {2, 3, 4}, new int[] {20, 5, 1}));
    int[] type = {-1};
    int[] rank = {-1};
    int[] dimensions = {9, 9, 9, 9};
    int[] strides = new int[3];
    ok(cudnnGetTensorNdDescriptor(tensor, 8, type, rank, dimensions, strides));
    assertEquals(CUDNN_DATA_DOUBLE, type[0]);
    assertEquals(3, rank[0]);
    assertArrayEquals(new int[] {2, 3, 4, 9}, dimensions);
    assertArrayEquals(new int[] {20, 5, 1}, strides);
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "dimA has 2 elements",
        cudnnGetTensorNdDescriptor(tensor, 8, type, rank, new int[2], strides));
  }

  @Test
  void scalingFollowsTheTensorsType() {
    cudnnTensorDescriptor bias = newTensor(1, 2, 1, 1);
    cudnnTensorDescriptor images = newTensor(1, 2, 1, 2);
    Pointer b = upload(10, 20, 0, 0);
    Pointer y = upload(1, 2, 3, 4, 0, 0, 0, 0);
    ok(cudnnAddTensor(dnn, ONE, bias, b, host(2), images, y));
    assertHolds(y, 12, 14, 26, 28);
    ok(cudnnSetTensor4dDescriptor(images, CUDNN_TENSOR_NCHW, CUDNN_DATA_DOUBLE, 1, 2, 1, 2));
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "8 bytes at offset 0 overrun alpha",
        cudnnAddTensor(dnn, ONE, bias, b, ONE, images, y));
  }

  @Test
  void convolutionAndItsGradients() {
    cudnnTensorDescriptor xDesc = newTensor(1, 1, 2, 3);
    cudnnTensorDescriptor yDesc = newTensor(1, 1, 1, 2);
    cudnnFilterDescriptor wDesc = new cudnnFilterDescriptor();
    ok(cudnnCreateFilterDescriptor(wDesc));
    ok(cudnnSetFilter4dDescriptor(wDesc, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, 2, 2));
    cudnnConvolutionDescriptor conv = new cudnnConvolutionDescriptor();
    ok(cudnnCreateConvolutionDescriptor(conv));
    ok(
        cudnnSetConvolution2dDescriptor(
            conv, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    int[] size = new int[4];
    ok(cudnnGetConvolutionNdForwardOutputDim(conv, xDesc, wDesc, 4, size));
    assertArrayEquals(new int[] {1, 1, 1, 2}, size);

    int[] count = {0};
    cudnnConvolutionFwdAlgoPerf mine = new cudnnConvolutionFwdAlgoPerf(-1, -1, 0, -1, 0, 0, null);
    cudnnConvolutionFwdAlgoPerf[] forward = {mine, null};
    ok(cudnnGetConvolutionForwardAlgorithm_v7(dnn, xDesc, wDesc, conv, yDesc, 2, count, forward));
    assertEquals(2, count[0]);
    assertEquals(CUDNN_STATUS_SUCCESS, mine.status);
    assertNotEquals(mine.algo, forward[1].algo);
    cudnnConvolutionBwdDataAlgoPerf[] data = {null};
    ok(cudnnGetConvolutionBackwardDataAlgorithm_v7(dnn, wDesc, yDesc, conv, xDesc, 1, count, data));
    cudnnConvolutionBwdFilterAlgoPerf[] filter = {null};
    ok(
        cudnnGetConvolutionBackwardFilterAlgorithm_v7(
            dnn, xDesc, yDesc, conv, wDesc, 1, count, filter));

    Pointer space = allocate(WORKSPACE_BYTES);
    Pointer x = upload(1, 2, 3, 4, 5, 6);
    Pointer w = upload(1, 2, 3, 4);
    Pointer dy = upload(1, 10);
    Pointer out = upload(new float[6]);
    ok(
        cudnnConvolutionForward(
            dnn,
            ONE,
            xDesc,
            x,
            wDesc,
            w,
            conv,
            mine.algo,
            space,
            WORKSPACE_BYTES,
            ZERO,
            yDesc,
            out));
    assertHolds(out, 37, 47);
    ok(
        cudnnConvolutionBackwardData(
            dnn,
            ONE,
            wDesc,
            w,
            yDesc,
            dy,
            conv,
            data[0].algo,
            space,
            WORKSPACE_BYTES,
            ZERO,
            xDesc,
            out));
    assertHolds(out, 1, 12, 20, 3, 34, 40);
    ok(
        cudnnConvolutionBackwardFilter(
            dnn,
            ONE,
            xDesc,
            x,
            yDesc,
            dy,
            conv,
            filter[0].algo,
            space,
            WORKSPACE_BYTES,
            ZERO,
            wDesc,
            out));
    assertHolds(out, 21, 32, 54, 65);
    ok(cudnnConvolutionBackwardBias(dnn, ONE, yDesc, dy, ZERO, newTensor(1, 1, 1, 1), out));
    assertHolds(out, 11);
  }

  @Test
  void poolingAndItsGradient() {
    cudnnPoolingDescriptor pooling = new cudnnPoolingDescriptor();
    ok(cudnnCreatePoolingDescriptor(pooling));
    int[] twos = {2, 2};
    ok(
        cudnnSetPoolingNdDescriptor(
            pooling, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 2, twos, new int[2], twos));
    cudnnTensorDescriptor xDesc = newTensor(1, 1, 2, 4);
    cudnnTensorDescriptor yDesc = newTensor(1, 1, 1, 2);
    Pointer x = upload(1, 5, 2, 0, 3, 4, 8, 7);
    Pointer y = upload(0, 0);
    Pointer dx = upload(new float[8]);
    ok(cudnnPoolingForward(dnn, pooling, ONE, xDesc, x, ZERO, yDesc, y));
    assertHolds(y, 5, 8);
    ok(
        cudnnPoolingBackward(
            dnn, pooling, ONE, yDesc, y, yDesc, upload(1, 2), xDesc, x, ZERO, xDesc, dx));
    assertHolds(dx, 0, 1, 0, 0, 0, 0, 2, 0);
  }

  @Test
  void activationAndItsGradient() {
    cudnnActivationDescriptor clip = new cudnnActivationDescriptor();
    ok(cudnnCreateActivationDescriptor(clip));
    ok(cudnnSetActivationDescriptor(clip, CUDNN_ACTIVATION_CLIPPED_RELU, CUDNN_PROPAGATE_NAN, 2.5));
    double[] ceiling = {0};
    ok(cudnnGetActivationDescriptor(clip, new int[1], new int[1], ceiling));
    assertEquals(2.5, ceiling[0]);
    cudnnTensorDescriptor desc = newTensor(1, 3, 1, 1);
    Pointer x = upload(-1, 2, 3);
    Pointer y = upload(0, 0, 0);
    Pointer dx = upload(0, 0, 0);
    ok(cudnnActivationForward(dnn, clip, ONE, desc, x, ZERO, desc, y));
    assertHolds(y, 0, 2, 2.5f);
    ok(
        cudnnActivationBackward(
            dnn, clip, ONE, desc, y, desc, upload(7, 7, 7), desc, x, ZERO, desc, dx));
    assertHolds(dx, 0, 7, 0);
  }

  @Test
  void softmaxAndItsGradient() {
    cudnnTensorDescriptor desc = newTensor(1, 2, 1, 1);
    Pointer y = upload(0, 0);
    Pointer dx = upload(0, 0);
    ok(
        cudnnSoftmaxForward(
            dnn,
            CUDNN_SOFTMAX_ACCURATE,
            CUDNN_SOFTMAX_MODE_CHANNEL,
            ONE,
            desc,
            upload(0, (float) Math.log(3)),
            ZERO,
            desc,
            y));
    assertHolds(y, 0.25f, 0.75f);
    ok(
        cudnnSoftmaxBackward(
            dnn,
            CUDNN_SOFTMAX_ACCURATE,
            CUDNN_SOFTMAX_MODE_CHANNEL,
            ONE,
            desc,
            y,
            desc,
            upload(16, 0),
            ZERO,
            desc,
            dx));
    assertHolds(dx, 3, -3);
  }
}
