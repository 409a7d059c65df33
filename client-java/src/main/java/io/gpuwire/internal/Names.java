package io.gpuwire.internal;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Text for JCuda's constants and structs, taken from their public fields. Thread-safe. */
public final class Names {
  private static final ClassValue<Map<Object, String>> CONSTANTS =
      new ClassValue<>() {
        @Override
        protected Map<Object, String> computeValue(Class<?> type) {
          Map<Object, String> names = new HashMap<>();
          fields(type, null).forEach((name, value) -> names.putIfAbsent(value, name));
          return names;
        }
      };

  private Names() {}

  /** The first constant that {@code type} declares with this value. */
  public static String ofConstant(Class<?> type, int value) {
    return ofConstant(type, value, "INVALID " + type.getSimpleName() + ": " + value);
  }

  public static String ofConstant(Class<?> type, int value, String ifUnknown) {
    return CONSTANTS.get(type).getOrDefault(value, ifUnknown);
  }

  /** Like {@link #ofConstant(Class, int)}, but a mix of flags gives the name of each bit. */
  public static String ofFlags(Class<?> type, int value) {
    Map<Object, String> names = CONSTANTS.get(type);
    StringJoiner bits = new StringJoiner(" ");
    for (int rest = value; rest != 0; rest &= rest - 1) {
      String name = names.get(Integer.lowestOneBit(rest));
      if (name == null) {
        return ofConstant(type, value);
      }
      bits.add(name);
    }
    return ofConstant(type, value, bits.toString());
  }

  /** Turns a status's name into words: "cudaErrorNoDevice" into "no device". */
  public static String inWords(String status) {

    return status
        .replaceFirst("^(cudaError|cuda|CUDA_ERROR_|CUDA_|[A-Z]+_STATUS_)", "")
        .replaceAll("_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ")
        .toLowerCase(Locale.ROOT);
  }

  /** As in {@code Name[a=1,b=[2, 3]]}. */
  public static String ofStruct(Object struct) {
    return struct.getClass().getSimpleName() + "[" + join(ofMembers(struct), ",") + "]";
  }

  /** A title, and then the members, one to a line. */
  public static String inLines(String title, Object struct) {
    return title + ":\n    " + join(ofMembers(struct), "\n    ");
  }

  /** A new map from each member's name to its value as text. */
  public static Map<String, String> ofMembers(Object struct) {
    Map<String, String> members = new LinkedHashMap<>();
    fields(struct.getClass(), struct).forEach((name, value) -> members.put(name, text(value)));
    return members;
  }

  public static String join(Map<String, String> members, String separator) {
    return members.entrySet().stream()
        .map(member -> member.getKey() + "=" + member.getValue())
        .collect(Collectors.joining(separator));
  }

  /** Spells out arrays of any type. */
  private static String text(Object value) {
    String bracketed = Arrays.deepToString(new Object[] {value});
    return bracketed.substring(1, bracketed.length() - 1);
  }

  /** The public fields of an instance, or without one the static fields. */
  private static Map<String, Object> fields(Class<?> type, Object instance) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (var field : type.getFields()) {
      if (Modifier.isStatic(field.getModifiers()) == (instance == null)) {
        try {
          values.put(field.getName(), field.get(instance));
        } catch (IllegalAccessException e) {
          // A program's own field, in a subclass that is not public.
          values.put(field.getName(), "?");
        }
      }
    }
    return values;
  }
}
