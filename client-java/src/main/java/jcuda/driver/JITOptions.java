package jcuda.driver;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Values of {@link CUjit_option}s, which a call reads and then updates. A log needs an array and
 * its size. A getter gives zero or null unless the option has a value of its type. Not thread-safe.
 */
public final class JITOptions {
  private final Map<Integer, Object> values = new LinkedHashMap<>();

  public JITOptions() {}

  public void remove(int key) {
    values.remove(key);
  }

  /** Adds an option that takes no value. */
  public void put(int key) {
    values.put(key, null);
  }

  public void putInt(int key, int value) {
    values.put(key, value);
  }

  public void putFloat(int key, float value) {
    values.put(key, value);
  }

  /** The array is not copied: a call writes its log there. */
  public void putBytes(int key, byte[] value) {
    values.put(key, value);
  }

  public int getInt(int key) {
    return values.get(key) instanceof Integer value ? value : 0;
  }

  public float getFloat(int key) {
    return values.get(key) instanceof Float value ? value : 0;
  }

  public byte[] getBytes(int key) {
    return values.get(key) instanceof byte[] value ? value : null;
  }

  /** Gives an option's bytes before the first zero. */
  public String getString(int key) {
    byte[] bytes = getBytes(key);
    if (bytes == null) {
      return null;
    }
    int end = 0;
    while (end < bytes.length && bytes[end] != 0) {
      end++;
    }
    return new String(bytes, 0, end, StandardCharsets.UTF_8);
  }

  @Override
  public String toString() {
    return list(new StringJoiner(",", "JITOptions[", "]"));
  }

  /** Gives a line to each option. */
  public String toFormattedString() {
    return list(new StringJoiner("\n    ", "JITOptions:\n    ", ""));
  }

  /** In the order in which they were first put. */
  int[] keys() {
    return values.keySet().stream().mapToInt(Integer::intValue).toArray();
  }

  private String list(StringJoiner joiner) {
    values.forEach(
        (key, value) ->
            joiner.add(
                CUjit_option.stringFor(key)
                    + "="
                    + (value instanceof byte[] ? getString(key) : value)));
    return joiner.toString();
  }
}
