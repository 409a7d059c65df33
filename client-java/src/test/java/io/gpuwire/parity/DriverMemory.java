package io.gpuwire.parity;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUdevice;
import jcuda.driver.CUmemAttach_flags;
import jcuda.driver.JCudaDriver;

/** The driver's memory, arrays and texture objects. */
final class DriverMemory implements Family {
  /** Its table of tables has no image. MemoryTest has it. The rest are unsupported. */
  @Override
  public boolean isExcused(Method method) {
    return method
        .getName()
        .matches(
            "cuPointerGetAttributes|cuMem(ExportTo|ImportFrom)ShareableHandle|cuMemMapArrayAsync");
  }

  @Override
  public boolean isLocal(Method method) {
    return method.getName().equals("cuMemHostGetFlags");
  }

  @Override
  public Object[] adapt(Method method, Object[] a) {
    return switch (method.getName()) {
      case "cuMemAdvise" -> new Object[] {a[0], a[1], a[2], location(a[3])};
      case "cuMemPrefetchAsync" -> new Object[] {a[0], a[1], location(a[2]), 0, a[3]};
      default -> a;
    };
  }

  private static int[] location(Object device) {
    return Cases.location((int) PointerAccess.address((CUdevice) device));
  }

  @Override
  public void prepare(Method method, Object[] a, Samples samples, Clients clients) {
    switch (method.getName()) {
      case "cuMemFreeHost" -> a[0] = Preparations.pinned(clients);
      case "cuMemHostGetFlags" -> a[1] = Preparations.pinned(clients);
      case "cuMemHostGetDevicePointer" -> {
        a[1] = Preparations.pinned(clients).withByteOffset(samples.oneOf(0, 8, 40));
        a[2] = 0;
      }
      case "cuMemHostRegister" -> a[0] = clients.newDirectMemory();
      case "cuMemHostUnregister" -> {
        a[0] = clients.newDirectMemory();
        clients.call(JCudaDriver.class, "cuMemHostRegister", a[0], 16L, 0);
      }
      case "cuMemAllocManaged" -> a[2] = CUmemAttach_flags.CU_MEM_ATTACH_HOST;
      case "cuMemRetainAllocationHandle" -> a[1] = samples.device();
      case "cuMemRangeGetAttribute" -> a[1] = 4L * samples.oneOf(7, 8, 9);
      case "cuMemRangeGetAttributes" -> {
        a[0] = new Pointer[] {samples.host(), samples.host()};
        a[1] = new long[] {28, 32};
        a[3] = 2L;
      }
      default -> {}
    }
  }

  @Override
  public void adjustStruct(Object struct, Samples samples) {
    if (struct instanceof CUDA_RESOURCE_DESC desc) {
      desc.resType = samples.oneOf(0, 1, 2, 3);
    } else if (struct.getClass().getSimpleName().startsWith("CUDA_MEMCPY")) {
      for (Field field : Samples.fields(struct.getClass())) {
        Object value = inCopy(field.getName().replaceFirst("^(src|dst)", "."), samples);
        if (value != null) {
          Samples.set(struct, field, value);
        }
      }
    }
  }

  /** A small box, with room for it on each side. Null for a member that may stay as it is. */
  private static Object inCopy(String member, Samples samples) {
    return switch (member) {
      case ".MemoryType" -> samples.oneOf(1, 2, 3, 4);
      case ".Host" -> samples.host();
      case ".Pitch" -> samples.oneOf(0, 80, 91);
      case ".Height" -> samples.oneOf(0, 12, 13);
      case ".XInBytes", ".Y", ".Z", "Depth" -> samples.oneOf(1, 2, 3, 4);
      case "WidthInBytes", "Height" -> samples.oneOf(5, 6, 7, 8);
      default -> null;
    };
  }

  @Override
  public boolean hasCounterpart(Object struct, String field) {
    if (struct instanceof CUDA_RESOURCE_DESC union && field.contains("_")) {
      return field.startsWith(
          List.of("array_", "mipmap_", "linear_", "pitch2D_").get(union.resType));
    }
    return !field.startsWith("win32");
  }
}
