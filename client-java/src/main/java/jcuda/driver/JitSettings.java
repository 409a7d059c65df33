package jcuda.driver;

import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_THREADS_PER_BLOCK;
import static jcuda.driver.CUjit_option.CU_JIT_WALL_TIME;

import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Refusal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** JIT options as they travel, from either of their two forms, and where their results go. */
final class JitSettings {
  private static final int LONGEST_LOG = 1 << 20;

  private interface Store {
    void put(int index, int value) throws Refusal;
  }

  final int[] options;

  /** As the worker last had them. */
  final long[] values;

  private final Store store;

  // Information, and errors.
  private final Pointer[] logs = new Pointer[2];
  private final int[] logSizes = new int[2];

  private JitSettings(int[] options, Store store) {
    this.options = options;
    this.values = new long[options.length];
    this.store = store;
  }

  /** Null stands for no options. */
  static JitSettings of(JITOptions given) throws Refusal {
    int[] keys = given == null ? new int[0] : given.keys();
    JitSettings settings =
        new JitSettings(
            keys,
            (i, value) -> {
              if (keys[i] == CU_JIT_WALL_TIME) {
                given.putFloat(keys[i], Float.intBitsToFloat(value));
              } else {
                given.putInt(keys[i], value);
              }
            });
    for (int i = 0; i < keys.length; i++) {
      byte[] log = given.getBytes(keys[i]);
      settings.set(i, given.getInt(keys[i]), log == null ? null : Pointer.to(log));
    }
    return settings.checked();
  }

  /** C's form: a table of pointers, of which those to no log are numbers, or an array of longs. */
  static JitSettings of(int count, int[] options, Pointer values) throws Refusal {
    if (count == 0) {
      return of(null);
    }
    if (count < 0 || options == null || options.length < count) {
      throw new Refusal("options does not have numOptions elements");
    }
    JitSettings settings =
        new JitSettings(
            Arrays.copyOf(options, count),
            (i, value) ->
                copy(new long[] {Integer.toUnsignedLong(value)}, values, i, /* store= */ true));
    for (int i = 0; i < count; i++) {
      NativePointerObject element = HostMemory.element(values, i);
      long[] number = {0};
      if (isLog(options[i]) && PointerAccess.isHost(element)) {
        settings.set(i, 0, (Pointer) element);
      } else {
        copy(number, values, i, /* store= */ false);
        settings.set(i, (int) number[0], null);
      }
    }
    return settings.checked();
  }

  boolean hasResults() {
    return Arrays.stream(options).anyMatch(JitSettings::isResult);
  }

  int longestLog() {
    return Math.max(logSizes[0], logSizes[1]);
  }

  /** Takes what the driver has written. */
  void update(long[] now, String infoLog, String errorLog) throws Refusal {
    for (int i = 0; i < options.length; i++) {
      if (isResult(options[i]) && now[i] != values[i]) {
        store.put(i, (int) now[i]);
      }
      values[i] = now[i];
    }
    storeLog(0, infoLog);
    storeLog(1, errorLog);
  }

  private void storeLog(int which, String text) throws Refusal {
    if (logs[which] != null && logSizes[which] != 0) {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      byte[] ended = Arrays.copyOf(bytes, Math.min(bytes.length + 1, logSizes[which]));
      ended[ended.length - 1] = 0;
      HostMemory.forReading(Pointer.to(ended), "the text", ended.length)
          .copyTo(HostMemory.forWriting(logs[which], "a log", ended.length), ended.length);
    }
  }

  private void set(int index, int number, Pointer log) {
    int option = options[index];
    int which = option >= CU_JIT_ERROR_LOG_BUFFER ? 1 : 0;
    values[index] = Integer.toUnsignedLong(number);
    if (isLog(option)) {
      logs[which] = log;
      values[index] = log == null ? 0 : 1;
    } else if (isLog(option - 1)) {
      values[index] = Math.min(values[index], LONGEST_LOG);
      logSizes[which] = (int) values[index];
    }
  }

  private JitSettings checked() throws Refusal {
    for (int i = 0; i < logs.length; i++) {
      if (logs[i] != null) {
        HostMemory.forWriting(logs[i], "a log's buffer", logSizes[i]);
      }
    }
    return this;
  }

  private static void copy(long[] number, Pointer values, int index, boolean store) throws Refusal {
    Pointer own = Pointer.to(number);
    Pointer place = values == null ? null : values.withByteOffset((long) index * Long.BYTES);
    HostMemory.forReading(store ? own : place, "optionValues", Long.BYTES)
        .copyTo(HostMemory.forWriting(store ? place : own, "optionValues", Long.BYTES), Long.BYTES);
  }

  private static boolean isLog(int option) {
    return option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_ERROR_LOG_BUFFER;
  }

  /** A log's size follows its buffer. */
  private static boolean isResult(int option) {
    return option == CU_JIT_THREADS_PER_BLOCK || option == CU_JIT_WALL_TIME || isLog(option - 1);
  }
}
