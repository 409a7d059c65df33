import static jcuda.driver.JCudaDriver.cuArrayCreate;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuTexObjectCreate;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUaddress_mode;
import jcuda.driver.CUarray;
import jcuda.driver.CUarray_format;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfilter_mode;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUresourcetype;
import jcuda.driver.CUtexObject;

/** Halves an image: a kernel reads a texture where four pixels meet, which gives their mean. */
public final class Texture {
  private static final int SIDE = 32;
  private static final int HALF = SIDE / 2;
  private static final String SOURCE =
      """
      extern "C" __global__ void halve(cudaTextureObject_t image, float* out) {
        out[threadIdx.y * blockDim.x + threadIdx.x] =
            tex2D<float>(image, 2 * threadIdx.x + 1, 2 * threadIdx.y + 1);
      }
      """;

  private Texture() {}

  public static void main(String[] args) {
    Kernels.start();
    CUfunction halve = Kernels.compile(SOURCE, "halve");
    float[] pixels = new float[SIDE * SIDE];
    for (int i = 0; i < pixels.length; i++) {
      pixels[i] = (float) (i * 37 % 101);
    }
    CUtexObject image = textureOf(pixels);

    float[] halved = new float[HALF * HALF];
    CUdeviceptr out = new CUdeviceptr();
    cuMemAlloc(out, (long) halved.length * Sizeof.FLOAT);
    Pointer parameters = Pointer.to(Pointer.to(image), Pointer.to(out));
    cuLaunchKernel(halve, 1, 1, 1, HALF, HALF, 1, 0, null, parameters, null);
    cuMemcpyDtoH(Pointer.to(halved), out, (long) halved.length * Sizeof.FLOAT);

    for (int i = 0; i < halved.length; i++) {
      int at = 2 * (i / HALF) * SIDE + 2 * (i % HALF);
      float mean = (pixels[at] + pixels[at + 1] + pixels[at + SIDE] + pixels[at + SIDE + 1]) / 4;
      if (halved[i] != mean) {
        throw new IllegalStateException("Pixel " + i + " is " + halved[i] + " instead of " + mean);
      }
    }
    System.out.println("All " + halved.length + " pixels are the means, as they should be.");
  }

  private static CUtexObject textureOf(float[] pixels) {
    CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
    shape.Width = SIDE;
    shape.Height = SIDE;
    shape.Format = CUarray_format.CU_AD_FORMAT_FLOAT;
    shape.NumChannels = 1;
    CUarray array = new CUarray();
    cuArrayCreate(array, shape);

    CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
    copy.srcHost = Pointer.to(pixels);
    copy.srcPitch = (long) SIDE * Sizeof.FLOAT;
    copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.WidthInBytes = copy.srcPitch;
    copy.Height = SIDE;
    cuMemcpy2D(copy);

    CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
    resource.resType = CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
    resource.array_hArray = array;
    CUDA_TEXTURE_DESC sampling = new CUDA_TEXTURE_DESC();
    sampling.filterMode = CUfilter_mode.CU_TR_FILTER_MODE_LINEAR;
    Arrays.fill(sampling.addressMode, CUaddress_mode.CU_TR_ADDRESS_MODE_CLAMP);
    CUtexObject texture = new CUtexObject();
    cuTexObjectCreate(texture, resource, sampling, null);
    return texture;
  }
}
