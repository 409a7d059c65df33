package jcuda.driver;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.cuMemAddressReserve;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemCreate;
import static jcuda.driver.JCudaDriver.cuMemExportToShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemGetAllocationGranularity;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemHostGetFlags;
import static jcuda.driver.JCudaDriver.cuMemMap;
import static jcuda.driver.JCudaDriver.cuMemSetAccess;
import static jcuda.driver.JCudaDriver.cuMemUnmap;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD16;
import static jcuda.driver.JCudaDriver.cuPointerGetAttribute;
import static jcuda.driver.JCudaDriver.cuPointerGetAttributes;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaGetLastError;
import static jcuda.runtime.JCuda.cudaSetDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.SessionFixture;
import jcuda.Pointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where the driver's memory calls take Java's own memory, or decide by themselves not to wait. */
class MemoryTest extends SessionFixture {
  private final CUdeviceptr device = new CUdeviceptr();

  @BeforeEach
  void allocate() {
    ok(cudaSetDevice(0));
    ok(cuMemAlloc(device, 64));
  }

  @Test
  void arraysAndPinnedBuffersAreTheHostSideOfCopies() {
    Pointer pinned = new Pointer();
    int[] flags = new int[1];
    ok(cuMemHostAlloc(pinned, 12, JCudaDriver.CU_MEMHOSTALLOC_PORTABLE));
    ok(cuMemHostGetFlags(flags, pinned));
    assertEquals(3, flags[0]);
    ok(cuMemcpyHtoD(device, host(1, 2, 3), 12));
    ok(cuMemcpyDtoHAsync(pinned, device.withByteOffset(4), 8, null));
    ok(cudaDeviceSynchronize());
    assertEquals(3, pinned.getByteBuffer().getFloat(4));
    assertFails(CUDA_ERROR_INVALID_VALUE, "overrun", cuMemcpyDtoH(host(0), device, 8));
    assertEquals(0, cudaGetLastError());
    ok(cuMemFreeHost(pinned));
  }

  @Test
  void aMisalignedMemsetFailsEvenAfterOnesThatDidNotWait() {
    ok(cuMemsetD16(device, (short) 1, 2));
    assertEquals(
        0, waitsDuring(() -> ok(cuMemsetD16(device.withByteOffset(8), (short) 0xbf80, 2))));
    assertEquals(CUDA_ERROR_INVALID_VALUE, cuMemsetD16(device.withByteOffset(1), (short) 1, 2));
    assertHolds(device.withByteOffset(8), Float.intBitsToFloat(0xbf80bf80));
  }

  @Test
  void attributesGoToArraysAndIntoObjects() {
    int[] type = new int[1];
    long[] size = new long[1];
    CUdeviceptr start = new CUdeviceptr();
    int[] attributes = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
      CU_POINTER_ATTRIBUTE_RANGE_SIZE,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
    };
    Pointer data = Pointer.to(Pointer.to(type), Pointer.to(size), Pointer.to(start));
    ok(cuPointerGetAttributes(3, attributes, data, device.withByteOffset(8)));
    assertEquals(CUmemorytype.CU_MEMORYTYPE_DEVICE, type[0]);
    assertEquals(64, size[0]);
    assertEquals(device, start);
    assertFails(
        CUDA_ERROR_INVALID_VALUE, "no table", cuPointerGetAttributes(4, attributes, data, device));
    assertFails(
        CUDA_ERROR_INVALID_VALUE,
        "overrun",
        cuPointerGetAttribute(Pointer.to(type), CU_POINTER_ATTRIBUTE_RANGE_SIZE, device));
  }

  @Test
  void callsOnAMappingWaitAgainOnceItIsGone() {
    CUmemAllocationProp prop = new CUmemAllocationProp();
    prop.type = CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
    prop.location.type = CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
    long[] unit = new long[1];
    CUdeviceptr start = new CUdeviceptr();
    CUmemGenericAllocationHandle memory = new CUmemGenericAllocationHandle();
    CUmemAccessDesc[] access = {
      new CUmemAccessDesc(prop.location, CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
    };
    ok(cuMemGetAllocationGranularity(unit, prop, 0));
    ok(cuMemAddressReserve(start, unit[0], 0, null, 0));
    ok(cuMemCreate(memory, unit[0], prop, 0));
    ok(cuMemMap(start, unit[0], 0, memory, 0));
    ok(cuMemSetAccess(start, unit[0], access, 1));
    ok(cuMemcpyHtoD(start, host(1), 4));
    assertEquals(0, waitsDuring(() -> ok(cuMemcpyHtoD(start.withByteOffset(4), host(2), 4))));
    assertHolds(start, 1, 2);
    ok(cuMemUnmap(start, unit[0]));
    assertFails(
        CUDA_ERROR_INVALID_VALUE, "no live device allocation", cuMemcpyHtoD(start, host(1), 4));
    assertFails(
        CUresult.CUDA_ERROR_NOT_SUPPORTED,
        "another machine",
        cuMemExportToShareableHandle(new Pointer(), memory, 1, 0));
  }
}
