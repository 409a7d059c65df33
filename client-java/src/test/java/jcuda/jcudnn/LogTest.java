package jcuda.jcudnn;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.newTensor;
import static jcuda.jcudnn.JCudnn.CUDNN_SEV_ERROR_EN;
import static jcuda.jcudnn.JCudnn.CUDNN_SEV_INFO_EN;
import static jcuda.jcudnn.JCudnn.cudnnGetCallback;
import static jcuda.jcudnn.JCudnn.cudnnSetCallback;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptor;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.SessionFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** cuDNN's log callback. */
class LogTest extends SessionFixture {
  private final List<String> notes = new ArrayList<>();
  private final cudnnCallback callback =
      (severity, udata, debug, message) -> {
        if (message.contains("cudnnSetTensor4dDescriptor")) {
          notes.add(udata + " " + severity + " " + debug.cudnnStatus);
        }
      };

  @AfterEach
  void switchOff() {
    ok(cudnnSetCallback(0, null, null));
  }

  @Test
  void theCallbackGetsTheSeveritiesOfItsMask() {
    cudnnTensorDescriptor tensor = newTensor(1, 1, 1, 1);
    ok(cudnnSetCallback(CUDNN_SEV_INFO_EN, "all", callback));
    int[] mask = {0};
    Object[] udata = {null};
    cudnnCallback[] found = {null};
    ok(cudnnGetCallback(mask, udata, found));
    assertEquals(List.of(14, "all", callback), List.of(mask[0], udata[0], found[0]));
    ok(describe(tensor, 1));
    assertEquals(Set.of("all 3 0"), Set.copyOf(notes));

    notes.clear();
    ok(cudnnSetCallback(CUDNN_SEV_ERROR_EN, "errors", callback));
    ok(describe(tensor, 1));
    assertEquals(0, waitsDuring(() -> ok(describe(tensor, 1))));
    assertEquals(CUDNN_STATUS_BAD_PARAM, describe(tensor, -1));
    switchOff();
    assertEquals(CUDNN_STATUS_BAD_PARAM, describe(tensor, -1));
    assertEquals(List.of("errors 1 2000"), notes);
  }

  private static int describe(cudnnTensorDescriptor tensor, int n) {
    return cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, 1, 1, 1);
  }
}
