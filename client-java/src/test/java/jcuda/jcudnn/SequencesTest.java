package jcuda.jcudnn;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnMathType.CUDNN_FMA_MATH;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_NOT_SUPPORTED;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.testing.Device;
import io.gpuwire.testing.SessionFixture;
import java.util.Arrays;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Programs for JCuda 11's RNNs and attention. */
class SequencesTest extends SessionFixture {
  private static final float[] INPUT = {0.5f, -1, 0.25f};

  /** The input's weight in each of the four gates, then the hidden state's, then the biases. */
  private static final double[] WEIGHTS = {
    0.3, -0.2, 0.8, 0.5, -0.6, 0.4, 0.7, -0.1, 0.1, 0.2, -0.3, 0.4, 0.05, 0.6, 0.15, -0.25
  };

  private final cudnnHandle handle = new cudnnHandle();

  @BeforeEach
  void createHandle() {
    ok(JCudnn.cudnnCreate(handle));
  }

  @Test
  void aLegacyLstmTrainsAndItsSecondStepDoesNotWait() {
    assumeTrue(session.backend().equals("cuda"), "RNNs need a GPU");
    Pointer x = upload(INPUT);
    Pointer y = allocate(12);
    Pointer dy = upload(1, 1, 1);
    Pointer dx = allocate(12);
    Pointer w = allocate(64);
    Pointer dw = upload(new float[16]);
    Pointer work = allocate(64 << 20);
    Pointer reserve = allocate(1 << 20);
    Pointer[] places = new Pointer[16];
    Runnable step =
        () -> {
          cudnnRNNDescriptor rnn = newLstm(null);
          cudnnTensorDescriptor[] steps = new cudnnTensorDescriptor[3];
          Arrays.setAll(steps, i -> newTensor(1, 1, 1));
          long[] bytes = new long[1];
          ok(JCudnn.cudnnGetRNNParamsSize(handle, rnn, steps[0], bytes, CUDNN_DATA_FLOAT));
          assertEquals(64, bytes[0]);
          cudnnFilterDescriptor all = newFilter(16);
          for (int id = 0; id < 8; id++) {
            places[id] = new Pointer();
            places[id + 8] = new Pointer();
            ok(
                JCudnn.cudnnGetRNNLinLayerMatrixParams(
                    handle, rnn, 0, steps[0], all, w, id, newFilter(5), places[id]));
            ok(
                JCudnn.cudnnGetRNNLinLayerBiasParams(
                    handle, rnn, 0, steps[0], all, w, id, newFilter(5), places[id + 8]));
          }
          for (int i = 0; i < 16; i++) {
            ok(
                cudaMemcpy(
                    places[i],
                    Pointer.to(new float[] {(float) WEIGHTS[i]}),
                    4,
                    cudaMemcpyHostToDevice));
          }
          long[] kept = new long[1];
          ok(JCudnn.cudnnGetRNNWorkspaceSize(handle, rnn, 3, steps, bytes));
          ok(JCudnn.cudnnGetRNNTrainingReserveSize(handle, rnn, 3, steps, kept));
          ok(
              JCudnn.cudnnRNNForwardTraining(
                  handle, rnn, 3, steps, x, null, null, null, null, all, w, steps, y, null, null,
                  null, null, work, bytes[0], reserve, kept[0]));
          ok(
              JCudnn.cudnnRNNBackwardData(
                  handle, rnn, 3, steps, y, steps, dy, null, null, null, null, all, w, null, null,
                  null, null, steps, dx, null, null, null, null, work, bytes[0], reserve, kept[0]));
          ok(
              JCudnn.cudnnRNNBackwardWeights(
                  handle, rnn, 3, steps, x, null, null, steps, y, work, bytes[0], all, dw, reserve,
                  kept[0]));
          ok(JCudnn.cudnnDestroyRNNDescriptor(rnn));
        };
    step.run();
    assertEquals(0, waitsDuring(step));

    double[] outputs = lstm(WEIGHTS);
    assertHolds(y, (float) outputs[0], (float) outputs[1], (float) outputs[2]);
    float[] gradient = download(dw, 16);
    for (int i = 0; i < 16; i++) {
      double[] moved = WEIGHTS.clone();
      moved[i] += 1e-7;
      double slope = (Arrays.stream(lstm(moved)).sum() - Arrays.stream(outputs).sum()) / 1e-7;
      int at = (int) (PointerAccess.address(places[i]) - PointerAccess.address(w)) / 4;
      assertEquals(2 * slope, gradient[at], 1e-4, "both steps add to weight " + i);
    }
  }

  @Test
  void attentionTakesItsLengthsInArrays() {
    assumeTrue(session.backend().equals("cuda"), "Attention needs a GPU");
    cudnnAttnDescriptor attention = new cudnnAttnDescriptor();
    ok(JCudnn.cudnnCreateAttnDescriptor(attention));
    // With a scale of zero and no projections, each output is the mean of its sequence's values.
    ok(
        JCudnn.cudnnSetAttnDescriptor(
            attention,
            1,
            1,
            0,
            CUDNN_DATA_FLOAT,
            CUDNN_DATA_FLOAT,
            CUDNN_FMA_MATH,
            null,
            null,
            1,
            1,
            1,
            0,
            0,
            0,
            0,
            1,
            3,
            2,
            1));
    int[] one = {1, 1};
    int[] lengths = {3, 2};
    cudnnSeqDataDescriptor single = newSequences(one);
    cudnnSeqDataDescriptor several = newSequences(lengths);
    long[] weights = new long[1];
    long[] bytes = new long[1];
    long[] kept = new long[1];
    ok(JCudnn.cudnnGetMultiHeadAttnBuffers(handle, attention, weights, bytes, kept));
    Pointer work = allocate(bytes[0]);
    Pointer reserve = allocate(kept[0]);
    Pointer queries = upload(6, 12);
    Pointer values = upload(1, 2, 6, 10, 20, 99);
    Pointer out = allocate(8);
    int[] low = {0};
    int[] high = {3};
    Function<int[], Integer> forward =
        keys ->
            JCudnn.cudnnMultiHeadAttnForward(
                handle, attention, -1, low, high, one, keys, single, queries, null, several, values,
                several, values, single, out, 0, null, bytes[0], work, kept[0], reserve);
    ok(forward.apply(lengths));
    assertHolds(out, 3, 15);
    Pointer gradient = upload(new float[6]);
    ok(
        JCudnn.cudnnMultiHeadAttnBackwardData(
            handle,
            attention,
            low,
            high,
            one,
            lengths,
            single,
            queries,
            single,
            out,
            queries,
            several,
            allocate(24),
            values,
            several,
            gradient,
            values,
            0,
            null,
            bytes[0],
            work,
            kept[0],
            reserve));
    assertArrayEquals(new float[] {2, 2, 2, 6, 6}, download(gradient, 5), 1e-4f);
    assertFails(
        CUDNN_STATUS_BAD_PARAM, "has 1 elements, but needs 2", forward.apply(new int[] {3}));
    assertFails(CUDNN_STATUS_BAD_PARAM, "is null", forward.apply(null));
  }

  @Test
  void sizesFollowALaterChangeOfTheDropout() {
    assumeTrue(session.backend().equals("cuda"), "RNNs need a GPU");
    cudnnDropoutDescriptor dropout = new cudnnDropoutDescriptor();
    ok(JCudnn.cudnnCreateDropoutDescriptor(dropout));
    cudnnRNNDescriptor rnn = newLstm(dropout);
    cudnnTensorDescriptor[] steps = {newTensor(1, 1, 1)};
    Runnable ask =
        () -> ok(JCudnn.cudnnGetRNNTrainingReserveSize(handle, rnn, 1, steps, new long[1]));
    ask.run();
    assertEquals(0, waitsDuring(ask));
    ok(JCudnn.cudnnSetDropoutDescriptor(dropout, handle, 0.5f, allocate(64 << 20), 64 << 20, 1));
    assertEquals(1, waitsDuring(ask));
  }

  /** As the calls that find an RNN's weights do, but on any backend. */
  @Test
  void aCallThatWritesADescriptorGivesItsResultWithoutWaiting() {
    cudnnTensorTransformDescriptor transform = new cudnnTensorTransformDescriptor();
    ok(JCudnn.cudnnCreateTensorTransformDescriptor(transform));
    ok(
        JCudnn.cudnnSetTensorTransformDescriptor(
            transform, 4, CUDNN_TENSOR_NCHW, new int[4], new int[4], new int[] {1, 1}, 0));
    cudnnTensorDescriptor source = Device.newTensor(2, 3, 4, 5);
    for (int waits : new int[] {1, 0}) {
      cudnnTensorDescriptor written = newTensor(1, 1, 1);
      long[] size = new long[1];
      assertEquals(
          waits,
          waitsDuring(() -> ok(JCudnn.cudnnInitTransformDest(transform, source, written, size))));
      assertEquals(480, size[0]);
      ok(JCudnn.cudnnGetTensorSizeInBytes(written, size));
      assertEquals(480, size[0]);
    }
  }

  @Test
  void arraysThatAreTooShortAreRefusedOnAnyBackend() {
    cudnnTensorDescriptor tensor = newTensor(4, 2, 5);
    cudnnTensorDescriptor[] steps = {tensor};
    long[] size = new long[1];
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "xDesc has 1 elements, but needs 2",
        JCudnn.cudnnGetRNNWorkspaceSize(handle, null, 2, steps, size));
    int[] two = {2, 3};
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "labels has 2 elements, but needs 5",
        JCudnn.cudnnGetCTCLossWorkspaceSize(handle, tensor, tensor, two, two, two, 0, null, size));
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "algoPerf needs 2",
        JCudnn.cudnnCreateAlgorithmPerformance(new cudnnAlgorithmPerformance[1], 2));
  }

  @Test
  void theCpuBackendSaysThatItHasNoRnns() {
    assumeTrue(session.backend().equals("cpu"));
    assertFails(
        CUDNN_STATUS_NOT_SUPPORTED,
        "cpu backend does not have",
        JCudnn.cudnnCreateRNNDescriptor(new cudnnRNNDescriptor()));
  }

  /** One cell, from zero states. */
  private static double[] lstm(double[] w) {
    double[] y = new double[INPUT.length];
    double cell = 0;
    for (int t = 0; t < y.length; t++) {
      double[] gates = new double[4];
      for (int g = 0; g < 4; g++) {
        double sum = w[g] * INPUT[t] + (t == 0 ? 0 : w[g + 4] * y[t - 1]) + w[g + 8] + w[g + 12];
        gates[g] = g == 2 ? Math.tanh(sum) : 1 / (1 + Math.exp(-sum));
      }
      cell = gates[1] * cell + gates[0] * gates[2];
      y[t] = gates[3] * Math.tanh(cell);
    }
    return y;
  }

  private cudnnRNNDescriptor newLstm(cudnnDropoutDescriptor dropout) {
    cudnnRNNDescriptor rnn = new cudnnRNNDescriptor();
    ok(JCudnn.cudnnCreateRNNDescriptor(rnn));
    ok(
        JCudnn.cudnnSetRNNDescriptor_v6(
            handle,
            rnn,
            1,
            1,
            dropout,
            cudnnRNNInputMode.CUDNN_LINEAR_INPUT,
            cudnnDirectionMode.CUDNN_UNIDIRECTIONAL,
            cudnnRNNMode.CUDNN_LSTM,
            cudnnRNNAlgo.CUDNN_RNN_ALGO_STANDARD,
            CUDNN_DATA_FLOAT));
    ok(JCudnn.cudnnSetRNNMatrixMathType(rnn, CUDNN_FMA_MATH));
    return rnn;
  }

  private static cudnnTensorDescriptor newTensor(int... dims) {
    cudnnTensorDescriptor tensor = new cudnnTensorDescriptor();
    ok(JCudnn.cudnnCreateTensorDescriptor(tensor));
    ok(
        JCudnn.cudnnSetTensorNdDescriptor(
            tensor, CUDNN_DATA_FLOAT, 3, dims, new int[] {dims[1] * dims[2], dims[2], 1}));
    return tensor;
  }

  private static cudnnFilterDescriptor newFilter(int count) {
    cudnnFilterDescriptor filter = new cudnnFilterDescriptor();
    ok(JCudnn.cudnnCreateFilterDescriptor(filter));
    ok(
        JCudnn.cudnnSetFilterNdDescriptor(
            filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 3, new int[] {count, 1, 1}));
    return filter;
  }

  /** Two sequences of single numbers, one after the other. */
  private static cudnnSeqDataDescriptor newSequences(int[] lengths) {
    cudnnSeqDataDescriptor data = new cudnnSeqDataDescriptor();
    ok(JCudnn.cudnnCreateSeqDataDescriptor(data));
    ok(
        JCudnn.cudnnSetSeqDataDescriptor(
            data,
            CUDNN_DATA_FLOAT,
            4,
            new int[] {lengths[0], 2, 1, 1},
            new int[] {1, 2, 0, 3},
            2,
            lengths,
            null));
    return data;
  }
}
