package jcuda.driver;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.Sizeof;

class Addresses {
  /** Gives the start and the size of the allocation that holds an address. Either may be null. */
  public static int cuMemGetAddressRange(CUdeviceptr pbase, long[] psize, CUdeviceptr dptr) {
    Library.requireParameter(dptr, "dptr", "cuMemGetAddressRange");
    long[] base = new long[1];
    Result result =
        memGetAddressRange(
            "cuMemGetAddressRange",
            base,
            psize == null ? new long[1] : psize,
            HostCalls.deviceAddress(dptr));
    if (result.succeeded() && pbase != null) {
      PointerAccess.setAddress(pbase, base[0]);
    }
    return API.report(result);
  }

  /**
   * Writes a {@link CUpointer_attribute} to an array, or to the element of {@code
   * Pointer.to(handle)}. Addresses are the device's.
   */
  public static int cuPointerGetAttribute(Pointer data, int attribute, CUdeviceptr ptr) {
    Library.requireParameter(data, "data", "cuPointerGetAttribute");
    Library.requireParameter(ptr, "ptr", "cuPointerGetAttribute");
    return API.report(
        pointerAttribute("cuPointerGetAttribute", data, attribute, ptr, /* lenient= */ false));
  }

  /** Gives several attributes. {@code data} is a table with a pointer for each. */
  public static int cuPointerGetAttributes(
      int numAttributes, int[] attributes, Pointer data, CUdeviceptr ptr) {
    Library.requireParameter(attributes, "attributes", "cuPointerGetAttributes");
    Library.requireParameter(data, "data", "cuPointerGetAttributes");
    Library.requireParameter(ptr, "ptr", "cuPointerGetAttributes");
    NativePointerObject[] table = PointerAccess.table(data);
    Result result = Result.SUCCESS;
    if (table == null
        || numAttributes <= 0
        || numAttributes > Math.min(table.length, attributes.length)) {
      result =
          Result.failure(
              "cuPointerGetAttributes",
              CUresult.CUDA_ERROR_INVALID_VALUE,
              "numAttributes is zero, or data is no table of so many pointers");
    }
    for (int i = 0; result.succeeded() && i < numAttributes; i++) {
      result =
          pointerAttribute(
              "cuPointerGetAttributes",
              table[i] instanceof Pointer one ? one : new Pointer(),
              attributes[i],
              ptr,
              /* lenient= */ true);
    }
    return API.report(result);
  }

  /** Sets CU_POINTER_ATTRIBUTE_SYNC_MEMOPS to the int that {@code value} points to. */
  public static int cuPointerSetAttribute(Pointer value, int attribute, CUdeviceptr ptr) {
    Library.requireParameter(value, "value", "cuPointerSetAttribute");
    Library.requireParameter(ptr, "ptr", "cuPointerSetAttribute");
    int[] number = new int[1];
    try {
      HostMemory.forReading(value, "value", Sizeof.INT)
          .copyTo(HostMemory.forWriting(Pointer.to(number), "value", Sizeof.INT), Sizeof.INT);
    } catch (Refusal refusal) {
      return API.report(
          Result.failure(
              "cuPointerSetAttribute", CUresult.CUDA_ERROR_INVALID_VALUE, refusal.getMessage()));
    }
    return API.report(
        setPointerAttribute(
            "cuPointerSetAttribute", number[0], attribute, HostCalls.deviceAddress(ptr)));
  }

  private static Result pointerAttribute(
      String function, Pointer data, int attribute, Pointer ptr, boolean lenient) {
    long[] value = new long[1];
    int[] bytes = new int[1];
    Result result =
        getPointerAttribute(
            function, value, bytes, attribute, HostCalls.deviceAddress(ptr), lenient);
    int size = Math.min(bytes[0], Sizeof.LONG);
    try {
      HostMemory.forReading(Pointer.to(value), "data", size)
          .copyTo(HostMemory.forWriting(data, "data", size), size);
      return result;
    } catch (Refusal refusal) {
      return Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, refusal.getMessage());
    }
  }

  /** Reserves addresses, at {@code addr} if it can. That may be null. */
  public static int cuMemAddressReserve(
      CUdeviceptr ptr, long size, long alignment, CUdeviceptr addr, long flags) {
    Library.requireParameter(ptr, "ptr", "cuMemAddressReserve");
    long[] start = new long[1];
    Result result =
        memAddressReserve(
            "cuMemAddressReserve", start, size, alignment, PointerAccess.address(addr), flags);
    if (result.succeeded()) {
      PointerAccess.setAddress(ptr, start[0]);
    }
    return API.report(result);
  }

  /** Gives a whole reservation back. */
  public static int cuMemAddressFree(CUdeviceptr ptr, long size) {
    Library.requireParameter(ptr, "ptr", "cuMemAddressFree");
    return API.report(memAddressFree("cuMemAddressFree", PointerAccess.address(ptr), size));
  }

  /** Gives the unit of physical memory and its mappings. */
  public static int cuMemGetAllocationGranularity(
      long[] granularity, CUmemAllocationProp prop, int option) {
    Library.requireParameter(prop, "prop", "cuMemGetAllocationGranularity");
    return API.report(
        memGetAllocationGranularity(
            "cuMemGetAllocationGranularity",
            granularity,
            prop.type,
            prop.requestedHandleTypes,
            locationOf(prop.location).type,
            locationOf(prop.location).id,
            flagsOf(prop),
            option));
  }

  /** Allocates physical memory. */
  public static int cuMemCreate(
      CUmemGenericAllocationHandle handle, long size, CUmemAllocationProp prop, long flags) {
    Library.requireParameter(prop, "prop", "cuMemCreate");
    return API.report(
        memCreate(
            "cuMemCreate",
            handle,
            size,
            prop.type,
            prop.requestedHandleTypes,
            locationOf(prop.location).type,
            locationOf(prop.location).id,
            flagsOf(prop),
            flags));
  }

  /** Gives what physical memory was created with. */
  public static int cuMemGetAllocationPropertiesFromHandle(
      CUmemAllocationProp prop, CUmemGenericAllocationHandle handle) {
    Library.requireParameter(prop, "prop", "cuMemGetAllocationPropertiesFromHandle");
    int[][] v = new int[5][1];
    Result result =
        memGetAllocationProperties(
            "cuMemGetAllocationPropertiesFromHandle", v[0], v[1], v[2], v[3], v[4], handle);
    if (result.succeeded()) {
      prop.type = v[0][0];
      prop.requestedHandleTypes = v[1][0];
      prop.location = new CUmemLocation(v[2][0], v[3][0]);
      prop.allocFlags.compressionType = (byte) v[4][0];
      prop.allocFlags.gpuDirectRDMACapable = (byte) (v[4][0] >> Byte.SIZE);
      prop.allocFlags.usage = (short) (v[4][0] >> Short.SIZE);
    }
    return API.report(result);
  }

  /** Gives the physical memory that is mapped at an address, which then needs one more release. */
  public static int cuMemRetainAllocationHandle(CUmemGenericAllocationHandle handle, Pointer addr) {
    Library.requireParameter(addr, "addr", "cuMemRetainAllocationHandle");
    return API.report(
        memRetainAllocationHandle(
            "cuMemRetainAllocationHandle", handle, PointerAccess.address(addr)));
  }

  /** Removes whole mappings. */
  public static int cuMemUnmap(CUdeviceptr ptr, long size) {
    Library.requireParameter(ptr, "ptr", "cuMemUnmap");
    long start = PointerAccess.address(ptr);
    return API.report(
        HostCalls.changeAccess(
            start, size, /* grants= */ false, () -> memUnmap("cuMemUnmap", start, size)));
  }

  /** Sets how devices may use whole mappings. */
  public static int cuMemSetAccess(CUdeviceptr ptr, long size, CUmemAccessDesc[] desc, long count) {
    Library.requireParameter(ptr, "ptr", "cuMemSetAccess");
    Library.requireParameter(desc, "desc", "cuMemSetAccess");
    int[] numbers = new int[3 * (int) Math.max(0, Math.min(count, desc.length))];
    boolean grants = true;
    for (int i = 0; i < numbers.length / 3; i++) {
      Library.requireParameter(desc[i], "desc[" + i + "]", "cuMemSetAccess");
      numbers[3 * i] = locationOf(desc[i].location).type;
      numbers[3 * i + 1] = locationOf(desc[i].location).id;
      numbers[3 * i + 2] = desc[i].flags;
      grants &= desc[i].flags == CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    }
    long start = PointerAccess.address(ptr);
    return API.report(
        HostCalls.changeAccess(
            start,
            size,
            grants,
            () -> memSetAccess("cuMemSetAccess", start, size, numbers, count)));
  }

  private static CUmemLocation locationOf(CUmemLocation location) {
    return location == null ? new CUmemLocation() : location;
  }

  private static int flagsOf(CUmemAllocationProp prop) {
    return Byte.toUnsignedInt(prop.allocFlags.compressionType)
        | (Byte.toUnsignedInt(prop.allocFlags.gpuDirectRDMACapable) << Byte.SIZE)
        | (prop.allocFlags.usage << Short.SIZE);
  }
}
