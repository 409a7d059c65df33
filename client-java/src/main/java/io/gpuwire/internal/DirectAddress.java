package io.gpuwire.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;

/**
 * Tells which direct buffers are views of the same memory. Java 17 has no supported way, and this
 * reads nothing but the buffer's own address.
 */
final class DirectAddress {
  /** Takes a buffer. Null if the JVM forbids it. */
  private static final MethodHandle READER = reader();

  private DirectAddress() {}

  /** Zero if the buffer is not direct, or the JVM does not tell. */
  static long of(Buffer buffer) {
    try {
      return READER == null || !buffer.isDirect() ? 0 : (long) READER.invokeExact((Object) buffer);
    } catch (Throwable e) {
      throw new LinkageError("Cannot read the address of a buffer", e);
    }
  }

  private static MethodHandle reader() {
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field instance = type.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      Object unsafe = instance.get(null);
      Object offset =
          type.getMethod("objectFieldOffset", Field.class)
              .invoke(unsafe, Buffer.class.getDeclaredField("address"));
      MethodHandle getLong =
          MethodHandles.lookup().unreflect(type.getMethod("getLong", Object.class, long.class));
      return MethodHandles.insertArguments(getLong.bindTo(unsafe), 1, offset);
    } catch (ReflectiveOperationException | RuntimeException e) {
      return null;
    }
  }
}
