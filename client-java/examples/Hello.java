import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;

/** Takes a greeting to the GPU and back. */
public class Hello {
  public static void main(String[] args) {
    JCuda.setExceptionsEnabled(true);
    char[] sent = "Hello from the GPU".toCharArray();
    char[] received = new char[sent.length];
    long bytes = 2L * sent.length;
    Pointer device = new Pointer();
    JCuda.cudaMalloc(device, bytes);
    JCuda.cudaMemcpy(device, Pointer.to(sent), bytes, cudaMemcpyKind.cudaMemcpyHostToDevice);
    JCuda.cudaMemcpy(Pointer.to(received), device, bytes, cudaMemcpyKind.cudaMemcpyDeviceToHost);
    System.out.println(received);
  }
}
