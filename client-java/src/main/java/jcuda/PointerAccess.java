package jcuda;

import java.nio.Buffer;

/** Opens pointers and handles to gpuwire's other packages. No part of JCuda's API, or of ours. */
public final class PointerAccess {
  private PointerAccess() {}

  /** A handle's id, or a pointer's address with its offset. Zero for null. */
  public static long address(NativePointerObject object) {
    if (object instanceof Pointer pointer) {
      return pointer.nativePointer + pointer.byteOffset;
    }
    return object == null ? 0 : object.nativePointer;
  }

  /** Makes the object stand for this id or device address, and nothing else. */
  public static void setAddress(NativePointerObject object, long address) {
    object.nativePointer = address;
    if (object instanceof Pointer pointer) {
      pointer.byteOffset = 0;
      pointer.buffer = null;
      pointer.pointers = null;
    }
  }

  /** Gives a pointer that has a device address the buffer of its pinned or managed memory. */
  public static void attach(Pointer pointer, Buffer buffer) {
    pointer.buffer = buffer;
  }

  /** Whether it points into Java memory for which it has no device address. */
  public static boolean lacksAddress(NativePointerObject object) {
    return isHost(object) && object.nativePointer == 0;
  }

  /** Whether it points into an array, a buffer or a table of pointers. */
  public static boolean isHost(NativePointerObject object) {
    return object instanceof Pointer pointer
        && (pointer.buffer != null || pointer.pointers != null);
  }

  public static long offset(Pointer pointer) {
    return pointer.byteOffset;
  }

  /** All of the memory that it points into, or null. */
  public static Buffer buffer(Pointer pointer) {
    return pointer.buffer;
  }

  /** The table that it points into, or null. */
  public static NativePointerObject[] table(Pointer pointer) {
    return pointer.pointers;
  }
}
