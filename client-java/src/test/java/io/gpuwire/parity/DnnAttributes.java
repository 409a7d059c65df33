package io.gpuwire.parity;

import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_HANDLE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_VOID_PTR;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.jcudnn.cudnnBackendDescriptor;
import jcuda.jcudnn.cudnnFusedOpsConstParamLabel;

/** cuDNN's calls in which a type or a label says what a pointer points to. Each gets its turn. */
final class DnnAttributes {
  /** The methods that need more trials for that. */
  static final String METHODS = "cudnn(Backend[GS]et|[GS]etFusedOps.*)Attribute";

  /** As many as there are labels of constant packs, which is more than of anything else. */
  static final int TRIALS = 39;

  private static int turn;

  private DnnAttributes() {}

  static void prepare(String name, Object[] a, Samples samples) {
    turn++;
    if (name.startsWith("cudnnBackend")) {
      int type = turn % 31;
      a[2] = type;
      a[3] = (long) samples.oneOf(1, 3, 5);
      Pointer array = samples.host();
      boolean references =
          type == CUDNN_TYPE_HANDLE
              || type == CUDNN_TYPE_BACKEND_DESCRIPTOR
              || type == CUDNN_TYPE_VOID_PTR;
      for (int i = 0; references && i < 4; i++) {
        array.getByteBuffer().putLong(i * Long.BYTES, PointerAccess.address(samples.device()));
      }
      a[a.length - 1] = array;
    } else if (name.contains("Const")) {
      int label = turn % TRIALS;
      a[1] = label;
      a[2] =
          cudnnFusedOpsConstParamLabel.stringFor(label).endsWith("DESC")
              ? samples.device()
              : samples.host();
    } else {
      int label = turn % 28 < 24 ? turn % 28 : 100 + turn % 4;
      a[1] = label;
      a[2] = label < 100 && name.startsWith("cudnnSet") ? samples.device() : samples.host();
    }
  }

  /** To C, a backend descriptor is a pointer to nothing in particular. */
  static Object[] withDescriptorsAsPointers(Object[] arguments) {
    return Arrays.stream(arguments)
        .map(
            a ->
                a instanceof cudnnBackendDescriptor id
                    ? new Pointer().withByteOffset(PointerAccess.address(id))
                    : a)
        .toArray();
  }
}
