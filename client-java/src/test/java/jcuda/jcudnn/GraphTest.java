package jcuda.jcudnn;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcudnn.JCudnn.cudnnBackendCreateDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnBackendDestroyDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnBackendExecute;
import static jcuda.jcudnn.JCudnn.cudnnBackendFinalize;
import static jcuda.jcudnn.JCudnn.cudnnBackendGetAttribute;
import static jcuda.jcudnn.JCudnn.cudnnBackendSetAttribute;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_COMP_TYPE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_CONV_MODE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_DILATIONS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_POST_PADDINGS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_ENGINEHEUR_MODE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_ENGINEHEUR_RESULTS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_EXECUTION_PLAN_HANDLE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATIONGRAPH_HANDLE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATIONGRAPH_OPS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_POINTWISE_BDESC;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_POINTWISE_XDESC;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_OPERATION_POINTWISE_YDESC;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_POINTWISE_MATH_PREC;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_POINTWISE_MODE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_DATA_TYPE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_DIMENSIONS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_IS_BY_VALUE;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_IS_VIRTUAL;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_STRIDES;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_TENSOR_UNIQUE_ID;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_VARIANT_PACK_WORKSPACE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_BOOLEAN;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_CONVOLUTION_MODE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_DATA_TYPE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_FLOAT;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_HANDLE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_HEUR_MODE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_INT64;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_POINTWISE_MODE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_VOID_PTR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_ENGINECFG_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_POINTWISE_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_TENSOR_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendDescriptorType.CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendHeurMode.CUDNN_HEUR_MODE_A;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnPointwiseMode.CUDNN_POINTWISE_ADD;
import static jcuda.jcudnn.cudnnPointwiseMode.CUDNN_POINTWISE_MUL;
import static jcuda.jcudnn.cudnnPointwiseMode.CUDNN_POINTWISE_RELU_FWD;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_SUCCESS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.util.Arrays;
import java.util.Random;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

/** The backend API, with Java's arrays for attributes and for a tensor that is passed by value. */
class GraphTest extends SessionFixture {
  private static final int CHANNELS = 8;
  private static final int FILTERS = 16;
  private static final int WIDTH = 6;
  private static final Pointer FLOAT = Pointer.to(new int[] {CUDNN_DATA_FLOAT});
  private static final Pointer YES = Pointer.to(new byte[] {1});

  private final cudnnHandle dnn = new cudnnHandle();

  @Test
  void aFusedGraphReadsItsScalarAtEachExecutionWithoutWaiting() {
    assumeTrue(TestServer.BACKEND.equals("cuda"), "A plan needs a GPU.");
    ok(cudnnCreate(dnn));
    cudnnBackendDescriptor plan = plan(graph());
    long[] size = {-1};
    ok(
        cudnnBackendGetAttribute(
            plan,
            CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
            CUDNN_TYPE_INT64,
            1,
            null,
            Pointer.to(size)));
    Pointer workspace = allocate(size[0] + 256);
    Random random = new Random(5);
    float[] x = sixteenths(random, WIDTH * CHANNELS);
    float[] w = sixteenths(random, FILTERS * CHANNELS);
    float[] bias = sixteenths(random, FILTERS);
    float[] scale = {9, 0.75f};
    Pointer[] pointers = {
      upload(x),
      upload(w),
      host(scale).withByteOffset(4),
      upload(bias),
      allocate(4L * WIDTH * FILTERS)
    };
    ok(execute(plan, pointers, workspace));
    assertEquals(
        0,
        waitsDuring(
            () -> {
              for (int i = 0; i < 20; i++) {
                scale[1] -= 0.125f;
                ok(execute(plan, pointers, workspace));
              }
            }));
    float[] expected = new float[WIDTH * FILTERS];
    for (int i = 0; i < expected.length; i++) {
      float sum = 0;
      for (int c = 0; c < CHANNELS; c++) {
        sum += x[i / FILTERS * CHANNELS + c] * w[i % FILTERS * CHANNELS + c];
      }
      expected[i] = Math.max(0, scale[1] * sum + bias[i % FILTERS]);
    }
    assertHolds(pointers[4], expected);

    pointers[2] = Pointer.to(new byte[3]);
    assertFails(CUDNN_STATUS_BAD_PARAM, "overrun tensor 115", execute(plan, pointers, workspace));
    pointers[2] = workspace;
    assertFails(CUDNN_STATUS_BAD_PARAM, "by value", execute(plan, pointers, workspace));
  }

  @Test
  void anAttributeThatOverrunsItsArrayIsRefused() {
    cudnnBackendDescriptor none = new cudnnBackendDescriptor();
    Pointer three = Pointer.to(new long[3]);
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "overrun arrayOfElements",
        cudnnBackendSetAttribute(none, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, three));
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "overrun arrayOfElements",
        cudnnBackendGetAttribute(
            none, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, null, three));
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "overrun arrayOfElements",
        cudnnBackendSetAttribute(
            none,
            CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS,
            CUDNN_TYPE_VOID_PTR,
            2,
            Pointer.to(three)));
  }

  /** Gives the status of the execution, for which it makes a pack. */
  private int execute(cudnnBackendDescriptor plan, Pointer[] pointers, Pointer workspace) {
    cudnnBackendDescriptor pack = create(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
    set(pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, 'x', 'w', 's', 'b', 'y');
    ok(
        cudnnBackendSetAttribute(
            pack,
            CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS,
            CUDNN_TYPE_VOID_PTR,
            pointers.length,
            Pointer.to(pointers)));
    setOne(pack, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, Pointer.to(workspace));
    int status = cudnnBackendExecute(dnn, plan, finish(pack));
    ok(cudnnBackendDestroyDescriptor(pack));
    return status;
  }

  /** y = relu(s * convolution(x, w) + b), for one row of pixels and filters of one pixel. */
  private cudnnBackendDescriptor graph() {
    cudnnBackendDescriptor settings = create(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    setOne(settings, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, FLOAT);
    setOne(
        settings,
        CUDNN_ATTR_CONVOLUTION_CONV_MODE,
        CUDNN_TYPE_CONVOLUTION_MODE,
        Pointer.to(new int[] {CUDNN_CROSS_CORRELATION}));
    set(settings, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, 2);
    set(settings, CUDNN_ATTR_CONVOLUTION_DILATIONS, 1, 1);
    set(settings, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, 1, 1);
    set(settings, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, 0, 0);
    set(settings, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, 0, 0);
    cudnnBackendDescriptor[] steps = new cudnnBackendDescriptor[3];
    Arrays.setAll(steps, i -> tensor(1 + i, 1, FILTERS, WIDTH, CUDNN_ATTR_TENSOR_IS_VIRTUAL));
    cudnnBackendDescriptor convolution =
        create(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
    link(convolution, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, finish(settings));
    link(convolution, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, tensor('x', 1, CHANNELS, WIDTH));
    link(
        convolution, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, tensor('w', FILTERS, CHANNELS, 1));
    link(convolution, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, steps[0]);
    setOne(convolution, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, host(1));
    setOne(convolution, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, host(0));
    cudnnBackendDescriptor graph = create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    link(
        graph,
        CUDNN_ATTR_OPERATIONGRAPH_OPS,
        finish(convolution),
        pointwise(
            CUDNN_POINTWISE_MUL,
            steps[0],
            tensor('s', 1, 1, 1, CUDNN_ATTR_TENSOR_IS_BY_VALUE),
            steps[1]),
        pointwise(CUDNN_POINTWISE_ADD, steps[1], tensor('b', 1, FILTERS, 1), steps[2]),
        pointwise(CUDNN_POINTWISE_RELU_FWD, steps[2], null, tensor('y', 1, FILTERS, WIDTH)));
    setOne(graph, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, Pointer.to(dnn));
    return finish(graph);
  }

  private cudnnBackendDescriptor plan(cudnnBackendDescriptor graph) {
    cudnnBackendDescriptor heuristics = create(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    link(heuristics, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
    setOne(
        heuristics,
        CUDNN_ATTR_ENGINEHEUR_MODE,
        CUDNN_TYPE_HEUR_MODE,
        Pointer.to(new int[] {CUDNN_HEUR_MODE_A}));
    cudnnBackendDescriptor[] ranked = new cudnnBackendDescriptor[16];
    Arrays.setAll(ranked, i -> create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR));
    long[] count = {0};
    ok(
        cudnnBackendGetAttribute(
            finish(heuristics),
            CUDNN_ATTR_ENGINEHEUR_RESULTS,
            CUDNN_TYPE_BACKEND_DESCRIPTOR,
            ranked.length,
            count,
            Pointer.to(ranked)));
    for (int i = 0; i < Math.min(count[0], ranked.length); i++) {
      cudnnBackendDescriptor plan = create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      setOne(plan, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, Pointer.to(dnn));
      link(plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, ranked[i]);
      if (cudnnBackendFinalize(plan) == CUDNN_STATUS_SUCCESS) {
        return plan;
      }
    }
    throw new AssertionError("No engine can run the graph");
  }

  /** One row, with the channels innermost. {@code flags} are attributes to switch on. */
  private static cudnnBackendDescriptor tensor(long id, long n, long c, long w, int... flags) {
    cudnnBackendDescriptor tensor = create(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    setOne(tensor, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, FLOAT);
    set(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, n, c, 1, w);
    set(tensor, CUDNN_ATTR_TENSOR_STRIDES, c * w, 1, c * w, c);
    set(tensor, CUDNN_ATTR_TENSOR_UNIQUE_ID, id);
    set(tensor, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, c == 1 ? 4 : 16);
    Arrays.stream(flags).forEach(flag -> setOne(tensor, flag, CUDNN_TYPE_BOOLEAN, YES));
    return finish(tensor);
  }

  private static cudnnBackendDescriptor pointwise(
      int mode, cudnnBackendDescriptor x, cudnnBackendDescriptor b, cudnnBackendDescriptor y) {
    cudnnBackendDescriptor settings = create(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    setOne(
        settings,
        CUDNN_ATTR_POINTWISE_MODE,
        CUDNN_TYPE_POINTWISE_MODE,
        Pointer.to(new int[] {mode}));
    setOne(settings, CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, FLOAT);
    cudnnBackendDescriptor operation = create(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    link(operation, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, finish(settings));
    link(operation, CUDNN_ATTR_OPERATION_POINTWISE_XDESC, x);
    link(operation, CUDNN_ATTR_OPERATION_POINTWISE_YDESC, y);
    if (b != null) {
      link(operation, CUDNN_ATTR_OPERATION_POINTWISE_BDESC, b);
    }
    return finish(operation);
  }

  private static cudnnBackendDescriptor create(int type) {
    cudnnBackendDescriptor descriptor = new cudnnBackendDescriptor();
    ok(cudnnBackendCreateDescriptor(type, descriptor));
    return descriptor;
  }

  private static cudnnBackendDescriptor finish(cudnnBackendDescriptor descriptor) {
    ok(cudnnBackendFinalize(descriptor));
    return descriptor;
  }

  private static void setOne(cudnnBackendDescriptor descriptor, int name, int type, Pointer value) {
    ok(cudnnBackendSetAttribute(descriptor, name, type, 1, value));
  }

  private static void set(cudnnBackendDescriptor descriptor, int name, long... values) {
    ok(
        cudnnBackendSetAttribute(
            descriptor, name, CUDNN_TYPE_INT64, values.length, Pointer.to(values)));
  }

  private static void link(
      cudnnBackendDescriptor descriptor, int name, cudnnBackendDescriptor... parts) {
    ok(
        cudnnBackendSetAttribute(
            descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, parts.length, Pointer.to(parts)));
  }

  /** TF32 holds them exactly. */
  private static float[] sixteenths(Random random, int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = (random.nextInt(33) - 16) / 16f;
    }
    return values;
  }
}
