package jcuda.runtime;

import static io.gpuwire.testing.Checks.logOf;
import static jcuda.runtime.cudaError.cudaErrorNotSupported;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.Session;
import io.gpuwire.testing.SessionFixture;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import jcuda.CudaException;
import jcuda.PointerAccess;
import jcuda.driver.CUgraphicsResource;
import jcuda.driver.CUmemoryPool;
import org.junit.jupiter.api.Test;

/** The methods that cannot work, and the classes that only they need. */
class UnsupportedTest extends SessionFixture {
  private static final String NAMES =
      "cuda(GL.*|Graphics.*|Bind.*|Unbind.*|.*Symbol.*|Get.*Reference|GetTextureAlignmentOffset"
          + "|ConfigureCall|SetupArgument|Launch|FuncGetAttributes|ProfilerInitialize)";

  @Test
  void eachFailsWithoutACallAndLogsItsReasonOnce() {
    List<Method> methods =
        Arrays.stream(JCuda.class.getMethods()).filter(m -> m.getName().matches(NAMES)).toList();
    assertEquals(38, methods.size());
    for (Method method : methods) {
      Object[] zeros =
          Arrays.stream(method.getParameterTypes())
              .map(type -> Array.get(Array.newInstance(type, 1), 0))
              .toArray();
      Runnable call =
          () ->
              assertEquals(
                  cudaErrorNotSupported, assertDoesNotThrow(() -> method.invoke(null, zeros)));
      List<String> log = logOf(call);
      String detail = Session.lastErrorDetail();
      assertTrue(detail.matches(method.getName() + ": cudaErrorNotSupported: .{20,}"), detail);
      assertEquals(List.of("gpuwire: " + detail), log);
      assertEquals(List.of(), logOf(call));
      assertEquals(cudaErrorNotSupported, JCuda.cudaGetLastError());
    }
    assertEquals(0, session.statistics().calls());

    JCuda.setExceptionsEnabled(true);
    CudaException thrown = assertThrows(CudaException.class, () -> JCuda.cudaLaunch("kernel"));
    assertEquals("cudaErrorNotSupported", thrown.getMessage());
  }

  @Test
  void classesHaveJCudasDefaultsAndConversions() {
    assertEquals("dim3[x=1,y=1,z=1]", new dim3().toString());
    assertEquals("dim3[x=2,y=3,z=4]", new dim3(2, 3, 4).toString());
    assertEquals(3, new textureReference().addressMode.length);
    cudaGraphicsResource resource = new cudaGraphicsResource();
    PointerAccess.setAddress(resource, 5);
    assertEquals(resource, new cudaGraphicsResource(new CUgraphicsResource(resource)));
    assertEquals(new cudaMemPool(), new cudaMemPool(new CUmemoryPool()));
  }
}
