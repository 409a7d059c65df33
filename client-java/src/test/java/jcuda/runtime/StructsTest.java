package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.newStream;
import static jcuda.runtime.JCuda.cudaArrayGetInfo;
import static jcuda.runtime.JCuda.cudaArrayGetSparseProperties;
import static jcuda.runtime.JCuda.cudaChooseDevice;
import static jcuda.runtime.JCuda.cudaCreateSurfaceObject;
import static jcuda.runtime.JCuda.cudaCreateTextureObject;
import static jcuda.runtime.JCuda.cudaDestroySurfaceObject;
import static jcuda.runtime.JCuda.cudaDestroyTextureObject;
import static jcuda.runtime.JCuda.cudaDeviceGetByPCIBusId;
import static jcuda.runtime.JCuda.cudaDeviceGetLimit;
import static jcuda.runtime.JCuda.cudaDeviceGetPCIBusId;
import static jcuda.runtime.JCuda.cudaFreeMipmappedArray;
import static jcuda.runtime.JCuda.cudaGetChannelDesc;
import static jcuda.runtime.JCuda.cudaGetDeviceProperties;
import static jcuda.runtime.JCuda.cudaGetMipmappedArrayLevel;
import static jcuda.runtime.JCuda.cudaGetSurfaceObjectResourceDesc;
import static jcuda.runtime.JCuda.cudaGetTextureObjectResourceDesc;
import static jcuda.runtime.JCuda.cudaGetTextureObjectTextureDesc;
import static jcuda.runtime.JCuda.cudaMalloc3D;
import static jcuda.runtime.JCuda.cudaMallocArray;
import static jcuda.runtime.JCuda.cudaMallocMipmappedArray;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.JCuda.cudaMemset3D;
import static jcuda.runtime.JCuda.cudaSetValidDevices;
import static jcuda.runtime.JCuda.cudaStreamGetAttribute;
import static jcuda.runtime.JCuda.cudaStreamSetAttribute;
import static jcuda.runtime.JCuda.cudaThreadExit;
import static jcuda.runtime.JCuda.cudaThreadGetCacheConfig;
import static jcuda.runtime.JCuda.cudaThreadGetLimit;
import static jcuda.runtime.JCuda.cudaThreadSetCacheConfig;
import static jcuda.runtime.JCuda.cudaThreadSetLimit;
import static jcuda.runtime.JCuda.cudaThreadSynchronize;
import static jcuda.runtime.cudaError.cudaErrorInvalidResourceHandle;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaError.cudaErrorMemoryAllocation;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.SessionFixture;
import jcuda.Pointer;
import jcuda.driver.CUarray;
import org.junit.jupiter.api.Test;

/** How structs and strings go to the runtime's functions, and come back. */
class StructsTest extends SessionFixture {
  @Test
  void malloc3dFillsThePointerThatIsThere() {
    cudaPitchedPtr box = new cudaPitchedPtr();
    Pointer pointer = box.ptr;
    ok(cudaMalloc3D(box, new cudaExtent(513, 3, 2)));
    assertSame(pointer, box.ptr);
    assertArrayEquals(new long[] {1024, 513, 3}, new long[] {box.pitch, box.xsize, box.ysize});
    ok(cudaMemset3D(box, 7, new cudaExtent(1024, 3, 2)));
    assertEquals(cudaErrorInvalidValue, cudaMemset3D(box, 7, new cudaExtent(1024, 3, 3)));

    box.ptr = null;
    assertEquals(cudaErrorMemoryAllocation, cudaMalloc3D(box, new cudaExtent(1, 1L << 40, 1)));
    assertEquals(new Pointer(), box.ptr);
    assertEquals(
        "Parameter 'extent' is null for cudaMalloc3D",
        assertThrows(NullPointerException.class, () -> cudaMalloc3D(box, null)).getMessage());
  }

  @Test
  void aLevelIsDescribedUntilItsArrayIsFreed() {
    cudaMipmappedArray mipmap = new cudaMipmappedArray();
    cudaArray level = new cudaArray();
    ok(cudaMallocMipmappedArray(mipmap, RegionCopiesTest.FLOAT, new cudaExtent(13, 5, 0), 3, 2));
    ok(cudaGetMipmappedArrayLevel(level, mipmap, 1));
    cudaChannelFormatDesc format = new cudaChannelFormatDesc();
    cudaExtent extent = new cudaExtent(9, 9, 9);
    int[] flags = new int[1];
    ok(cudaArrayGetInfo(format, extent, flags, new cudaArray(new CUarray(level))));
    assertEquals("cudaChannelFormatDesc[x=32,y=0,z=0,w=0,f=2]", format.toString());
    assertEquals("cudaExtent[width=6,height=2,depth=0]", extent.toString());
    assertEquals(2, flags[0]);
    ok(cudaArrayGetInfo(null, null, null, level));
    ok(cudaFreeMipmappedArray(mipmap));
    assertFails(
        cudaErrorInvalidResourceHandle, "not a live array", cudaGetChannelDesc(format, level));
  }

  @Test
  void sparsePropertiesFillTheirNestedStruct() {
    cudaArray array = new cudaArray();
    cudaArraySparseProperties properties = new cudaArraySparseProperties();
    ok(cudaMallocArray(array, RegionCopiesTest.FLOAT, 13, 8, JCuda.cudaArraySparse));
    ok(cudaArrayGetSparseProperties(properties, array));
    assertEquals(128, properties.tileExtent.height);
    assertEquals(65_536, properties.miptailSize);
  }

  @Test
  void onlyTheMembersOfAResourcesTypeCount() {
    cudaResourceDesc resource = new cudaResourceDesc();
    resource.resType = cudaResourceType.cudaResourceTypePitch2D;
    resource.pitch2D_devPtr = allocate(4096).withByteOffset(512);
    resource.pitch2D_desc = RegionCopiesTest.FLOAT;
    resource.pitch2D_width = 11;
    resource.pitch2D_height = 5;
    resource.pitch2D_pitchInBytes = 96;
    resource.linear_devPtr = Pointer.to(new int[1]);
    resource.linear_desc = null;
    cudaTextureDesc sampling = new cudaTextureDesc();
    sampling.addressMode[1] = cudaTextureAddressMode.cudaAddressModeMirror;
    sampling.borderColor[3] = -0.5f;
    sampling.maxMipmapLevelClamp = 2;
    cudaTextureObject texture = new cudaTextureObject();
    ok(cudaCreateTextureObject(texture, resource, sampling, null));

    cudaResourceDesc actual = new cudaResourceDesc();
    actual.linear_sizeInBytes = 7;
    ok(cudaGetTextureObjectResourceDesc(actual, texture));
    assertEquals(7, actual.linear_sizeInBytes);
    assertEquals(96, actual.pitch2D_pitchInBytes);
    assertEquals(32, actual.pitch2D_desc.x);
    ok(cudaMemset(actual.pitch2D_devPtr, 0, 4096 - 512));
    assertEquals(cudaErrorInvalidValue, cudaMemset(actual.pitch2D_devPtr, 0, 4096 - 511));
    cudaTextureDesc kept = new cudaTextureDesc();
    ok(cudaGetTextureObjectTextureDesc(kept, texture));
    assertEquals(sampling.toFormattedString(), kept.toFormattedString());

    sampling.addressMode = new int[4];
    assertFails(
        cudaErrorInvalidValue,
        "too long an array",
        cudaCreateTextureObject(new cudaTextureObject(), resource, sampling, null));
    ok(cudaDestroyTextureObject(texture));
    assertFails(cudaErrorInvalidValue, "not a live texture", cudaDestroyTextureObject(texture));
  }

  @Test
  void aSurfaceGivesBackItsArrayWithoutChangingAnother() {
    cudaResourceDesc resource = new cudaResourceDesc();
    resource.array_array = RegionCopiesTest.newArray(4, 4, 0);
    cudaSurfaceObject surface = new cudaSurfaceObject();
    ok(cudaCreateSurfaceObject(surface, resource));
    cudaArray other = RegionCopiesTest.newArray(4, 4, 0);
    cudaResourceDesc actual = new cudaResourceDesc();
    actual.array_array = other;
    ok(cudaGetSurfaceObjectResourceDesc(actual, surface));
    assertEquals(resource.array_array, actual.array_array);
    assertNotEquals(resource.array_array, other);
    ok(cudaDestroySurfaceObject(surface));
  }

  @Test
  void streamAttributesUseTheMemberForTheirId() {
    cudaStream_t stream = newStream();
    cudaStreamAttrValue value = new cudaStreamAttrValue();
    value.accessPolicyWindow = new cudaAccessPolicyWindow(allocate(64), 64, 0.25f, 2, 1);
    value.syncPolicy = cudaSynchronizationPolicy.cudaSyncPolicyYield;
    cudaStreamAttrValue actual = new cudaStreamAttrValue();
    for (int attribute :
        new int[] {
          cudaStreamAttrID.cudaStreamAttributeAccessPolicyWindow,
          cudaStreamAttrID.cudaStreamAttributeSynchronizationPolicy
        }) {
      ok(cudaStreamSetAttribute(stream, attribute, value));
      ok(cudaStreamGetAttribute(stream, attribute, actual));
    }
    assertEquals(value.toString(), actual.toString());
  }

  @Test
  void aDeviceIsFoundByItsAddressAndItsProperties() {
    String[] address = new String[1];
    int[] device = {-1};
    ok(cudaDeviceGetPCIBusId(address, 20, 0));
    assertEquals(12, address[0].length());
    ok(cudaDeviceGetByPCIBusId(device, address[0]));
    assertEquals(0, device[0]);
    assertEquals(cudaErrorInvalidValue, cudaDeviceGetByPCIBusId(device, "junk"));
    assertFails(cudaErrorInvalidValue, "needs 1", cudaDeviceGetPCIBusId(new String[0], 20, 0));

    cudaDeviceProp properties = new cudaDeviceProp();
    ok(cudaGetDeviceProperties(properties, 0));
    device[0] = -1;
    ok(cudaChooseDevice(device, properties));
    assertEquals(0, device[0]);
    ok(cudaSetValidDevices(device, 1));
    assertFails(cudaErrorInvalidValue, "needs 2", cudaSetValidDevices(device, 2));
  }

  @Test
  void theThreadFunctionsAreTheDevices() {
    long[] limit = new long[1];
    int[] cache = new int[1];
    ok(cudaThreadSetLimit(cudaLimit.cudaLimitStackSize, 2048));
    ok(cudaThreadSetCacheConfig(cudaFuncCache.cudaFuncCachePreferL1));
    ok(cudaThreadSynchronize());
    ok(cudaDeviceGetLimit(limit, cudaLimit.cudaLimitStackSize));
    ok(cudaThreadGetCacheConfig(cache));
    assertEquals(2048, limit[0]);
    assertEquals(cudaFuncCache.cudaFuncCachePreferL1, cache[0]);
    ok(cudaThreadExit());
    ok(cudaThreadGetLimit(limit, cudaLimit.cudaLimitStackSize));
    assertEquals(1024, limit[0]);
  }
}
