package jcuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** The text of the driver's constants, structs and pointers. */
class PlainClassesTest {
  @Test
  void constantsAndFlagsHaveNames() {
    assertEquals("CUDA_ERROR_NOT_READY", CUresult.stringFor(600));
    assertEquals("INVALID CUresult: 12345", CUresult.stringFor(12345));
    assertEquals("CU_EVENT_DEFAULT", CUevent_flags.stringFor(0));
    assertEquals("CU_EVENT_BLOCKING_SYNC CU_EVENT_INTERPROCESS", CUevent_flags.stringFor(5));
    assertEquals("INVALID CUevent_flags: 65", CUevent_flags.stringFor(65));
  }

  @Test
  void structsAndPointersShowTheirMembers() {
    assertEquals(
        "CUmemAccessDesc[location=CUmemLocation[type=1,id=2],flags=3]",
        new CUmemAccessDesc(new CUmemLocation(1, 2), 3).toString());
    assertEquals(
        "CUdeviceptr[nativePointer=0x0,byteOffset=12]",
        new CUdeviceptr().withByteOffset(8).withByteOffset(4).toString());
  }
}
