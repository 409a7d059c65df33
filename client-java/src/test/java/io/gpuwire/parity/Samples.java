package io.gpuwire.parity;

import static io.gpuwire.testing.Device.randomBytes;

import io.gpuwire.parity.Peer.CType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;

/**
 * Makes up the arguments of one call from their types. No two are equal, and a seed repeats them.
 */
final class Samples {
  static final int HOST_BYTES = 16 << 10;
  static final int DEVICE_BYTES = 128 * HOST_BYTES;

  private static final byte[] NOISE = randomBytes(2 * HOST_BYTES);
  private static final int ARRAY_LENGTH = 48;
  private static final int MATRIX_LENGTH = 600;

  final Random random;
  private final Pointer deviceMemory;
  private final boolean extreme;
  private final List<Integer> integers;
  private final List<Integer> enumerators;
  private int count;
  private int pointers;

  /** {@code extreme} makes some integers negative, and some longs too wide for an int. */
  Samples(long seed, Pointer deviceMemory, boolean extreme) {
    this.random = new Random(new Random(seed).nextLong());
    this.deviceMemory = deviceMemory;
    this.extreme = extreme;
    this.integers = shuffled(2, 24);
    this.enumerators = shuffled(0, 8);
  }

  static boolean isHostSample(Pointer pointer) {
    return pointer.getByteBuffer() != null && pointer.getByteBuffer().hasArray();
  }

  static List<Field> fields(Class<?> struct) {
    List<Field> fields = new ArrayList<>(List.of(struct.getDeclaredFields()));
    fields.removeIf(field -> Modifier.isStatic(field.getModifiers()));
    fields.forEach(field -> field.setAccessible(true));
    return fields;
  }

  static Object get(Object struct, Field field) {
    try {
      return field.get(struct);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }

  static void set(Object struct, Field field, Object value) {
    try {
      field.set(struct, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }

  static <T extends NativePointerObject> T holding(T object, long address) {
    PointerAccess.setAddress(object, address);
    return object;
  }

  int oneOf(int... values) {
    return values[random.nextInt(values.length)];
  }

  Pointer host() {
    int start = random.nextInt(HOST_BYTES);
    return Pointer.to(Arrays.copyOfRange(NOISE, start, start + HOST_BYTES));
  }

  Pointer device() {
    return deviceMemory.withByteOffset((long) HOST_BYTES * (1 + pointers++ % 60));
  }

  /** A {@link Pointer} is to the device. {@code declared} may be null. */
  Object of(Class<?> type, CType declared) {
    if (type == int.class && declared != null && declared.kind() == 'e') {
      int[] valid = Preparations.enumerators(declared.name());
      return valid != null ? oneOf(valid) : enumerators.get(count++ % enumerators.size());
    }
    try {
      return of(type);
    } catch (ReflectiveOperationException e) {
      throw new Mismatch("there is no sample of " + type + ": " + e);
    }
  }

  private Object of(Class<?> type) throws ReflectiveOperationException {
    if (type.isPrimitive()) {
      return number(type);
    } else if (type == Pointer.class) {
      return device();
    } else if (type == CUdeviceptr.class) {
      return holding(new CUdeviceptr(), PointerAccess.address(device()));
    } else if (type == CUdevice.class) {
      return holding(new CUdevice(), integers.get(count++ % integers.size()));
    } else if (type == String.class || type == Object.class) {
      return "0000:" + count++ + ":00.0";
    } else if (type.isArray()) {
      boolean complex = type.getName().contains("Complex");
      return fill(Array.newInstance(type.componentType(), complex ? MATRIX_LENGTH : ARRAY_LENGTH));
    } else if (type.isInterface()) {
      return Proxy.newProxyInstance(
          type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> null);
    }
    Object object = construct(type);
    if (object instanceof NativePointerObject handle) {
      // Far from any id that a client picks. It is not live, which only a real server would mind.
      return holding(handle, 900_000_000L + count++);
    }
    for (Field field : fields(type)) {
      Object initial = field.get(object);
      boolean sized = initial != null && field.getType().isArray();
      field.set(object, sized ? fill(initial) : of(field.getType()));
    }
    Preparations.adjustStruct(object, this);
    return object;
  }

  private Object number(Class<?> type) {
    int small = integers.get(count++ % integers.size());
    if (type == int.class) {
      return extreme && random.nextInt(3) == 0 ? -small : small;
    } else if (type == long.class) {
      return extreme && random.nextBoolean() ? small * 0x1_0000_0001L : (long) small;
    } else if (type == float.class) {
      return random.nextFloat();
    } else if (type == double.class) {
      return random.nextDouble();
    } else if (type == short.class) {
      return (short) random.nextInt();
    } else if (type == byte.class) {
      return (byte) random.nextInt();
    }
    return "NTCULRntculr".charAt(random.nextInt(12));
  }

  private Object fill(Object array) throws ReflectiveOperationException {
    for (int i = 0; i < Array.getLength(array); i++) {
      Array.set(array, i, of(array.getClass().componentType()));
    }
    return array;
  }

  private static Object construct(Class<?> type) throws ReflectiveOperationException {
    if (type == cuComplex.class) {
      return cuComplex.cuCmplx(0, 0);
    } else if (type == cuDoubleComplex.class) {
      return cuDoubleComplex.cuCmplx(0, 0);
    }
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }

  private List<Integer> shuffled(int from, int to) {
    List<Integer> numbers = new ArrayList<>(IntStream.range(from, to).boxed().toList());
    Collections.shuffle(numbers, random);
    return numbers;
  }
}
