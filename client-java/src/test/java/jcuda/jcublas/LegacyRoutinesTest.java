package jcuda.jcublas;

import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.newBlas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.gpuwire.testing.SessionFixture;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import org.junit.jupiter.api.Test;

/** Each legacy routine must give the status and the bits of JCublas2's. */
class LegacyRoutinesTest extends SessionFixture {
  private static final int OPERAND = 2048;
  private static final int OPERANDS = 3 * OPERAND;
  private static final int RESULT = 16;

  /** The letters of a mode, in the order of its enum. */
  private static final String TRANS = "NTC";

  private static final String UPLO = "LU";
  private static final String SIDE = "LR";
  private static final String DIAG = "NU";

  private final Random random = new Random(1);
  private cublasHandle handle;
  private Pointer device;

  private record Outcome(int status, ByteBuffer bytes) {}

  @Test
  void everyRoutineMatchesTheOneWithAHandle() throws ReflectiveOperationException {
    handle = newBlas();
    device = allocate(OPERANDS);
    List<Method> routines =
        Arrays.stream(JCublas.class.getMethods())
            .filter(method -> method.getName().matches("cublas(?!Set|Shut|Init|.rot[gm])[SDCZI].*"))
            .toList();
    assertEquals(142, routines.size());
    for (Method routine : routines) {
      for (int variant = 0; variant < (takesLetters(routine) ? 7 : 1); variant++) {
        compare(routine, variant);
      }
    }
  }

  private static boolean takesLetters(Method routine) {
    return routine.getParameterTypes()[0] == char.class;
  }

  private static List<String> modes(String name) {
    if (name.matches("cublas.g.*")) {
      return List.of(TRANS, TRANS);
    }
    return name.endsWith("m") ? List.of(SIDE, UPLO, TRANS, DIAG) : List.of(UPLO, TRANS, DIAG);
  }

  /** Variant 0 is a good call, 6 has bad letters, and those between have other letters. */
  private void compare(Method routine, int variant) throws ReflectiveOperationException {
    String name = routine.getName();
    List<Object> legacy = new ArrayList<>();
    List<Object> modern = new ArrayList<>(List.of(handle));
    int operands = 0;
    int size = 5;
    for (Class<?> type : routine.getParameterTypes()) {
      if (type == char.class) {
        String letters = modes(name).get(legacy.size());
        int value = variant == 0 ? 0 : (variant + legacy.size()) % letters.length();
        char letter = letters.charAt(value);
        legacy.add(variant == 6 ? 'X' : variant > 3 ? Character.toLowerCase(letter) : letter);
        modern.add(variant == 6 ? 99 : value);
      } else if (type == int.class || type == Pointer.class) {
        // Sizes come first. What follows an operand suits a leading dimension and an increment.
        Object value =
            type == Pointer.class
                ? device.withByteOffset((long) OPERAND * operands++)
                : (Object) (operands == 0 ? size-- : 8 + operands);
        legacy.add(value);
        modern.add(value);
      } else {
        Object scalar = randomScalar(type);
        legacy.add(scalar);
        modern.add(Pointer.to(put(buffer(RESULT), scalar)));
      }
    }
    if (name.endsWith("trmm")) {
      modern.addAll(List.copyOf(modern.subList(modern.size() - 2, modern.size())));
    }

    ByteBuffer before = buffer(OPERANDS + RESULT);
    while (before.position() < OPERANDS) {
      put(before, randomScalar(name.matches("cublas([DZ]|I[dz]).*") ? double.class : float.class));
    }
    Outcome actual = runLegacy(routine, legacy, before);
    Outcome expected = runModern(routine, modern, before);
    String call = name + legacy;
    assertEquals(expected.status, actual.status, call);
    assertEquals(expected.bytes, actual.bytes, call);
    if (variant == 0) {
      ok(actual.status);
      assertNotEquals(before.rewind(), actual.bytes, call);
    }
  }

  private Outcome runLegacy(Method routine, List<Object> arguments, ByteBuffer before)
      throws ReflectiveOperationException {
    ok(JCublas.cublasSetVector(OPERANDS, 1, Pointer.to(before), 1, device, 1));
    Object result = routine.invoke(null, arguments.toArray());
    return finish(
        JCublas.cublasGetError(), put(buffer(OPERANDS + RESULT).position(OPERANDS), result));
  }

  private Outcome runModern(Method routine, List<Object> arguments, ByteBuffer before)
      throws ReflectiveOperationException {
    ok(JCublas.cublasSetVector(OPERANDS, 1, Pointer.to(before), 1, device, 1));
    ByteBuffer after = buffer(OPERANDS + RESULT);
    if (routine.getReturnType() != void.class) {
      arguments.add(Pointer.to(after).withByteOffset(OPERANDS));
    }
    Class<?>[] types =
        arguments.stream()
            .map(argument -> argument instanceof Integer ? int.class : argument.getClass())
            .toArray(Class<?>[]::new);
    Method modern = JCublas2.class.getMethod(routine.getName(), types);
    return finish((int) modern.invoke(null, arguments.toArray()), after);
  }

  private Outcome finish(int status, ByteBuffer after) {
    ok(JCublas.cublasGetVector(OPERANDS, 1, device, 1, Pointer.to(after), 1));
    return new Outcome(status, after.rewind());
  }

  private Object randomScalar(Class<?> type) {
    if (type == float.class) {
      return random.nextFloat(-1, 1);
    }
    if (type == double.class) {
      return random.nextDouble(-1, 1);
    }
    return type == cuComplex.class
        ? cuComplex.cuCmplx(random.nextFloat(-1, 1), random.nextFloat(-1, 1))
        : cuDoubleComplex.cuCmplx(random.nextDouble(-1, 1), random.nextDouble(-1, 1));
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
  }

  /** Puts nothing for null. */
  private static ByteBuffer put(ByteBuffer bytes, Object scalar) {
    if (scalar instanceof Integer value) {
      bytes.putInt(value);
    } else if (scalar instanceof Float value) {
      bytes.putFloat(value);
    } else if (scalar instanceof Double value) {
      bytes.putDouble(value);
    } else if (scalar instanceof cuComplex value) {
      bytes.putFloat(value.x).putFloat(value.y);
    } else if (scalar instanceof cuDoubleComplex value) {
      bytes.putDouble(value.x).putDouble(value.y);
    }
    return bytes;
  }
}
