import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;

/** Knows nothing of gpuwire. */
public final class Vectors {
  private Vectors() {}

  public static float length(float... values) {
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    cublasHandle handle = new cublasHandle();
    JCublas2.cublasCreate(handle);
    Pointer device = new Pointer();
    JCuda.cudaMalloc(device, (long) values.length * Sizeof.FLOAT);
    JCublas2.cublasSetVector(values.length, Sizeof.FLOAT, Pointer.to(values), 1, device, 1);
    float[] length = new float[1];
    JCublas2.cublasSnrm2(handle, values.length, device, 1, Pointer.to(length));
    return length[0];
  }
}
