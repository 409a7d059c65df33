package io.gpuwire.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A session's live handles, as its calls have left them. Thread-safe. */
final class Handles {
  static final int FUNCTION_KIND = 38;

  static final int STREAM_KIND = 1;
  private static final int CONTEXT_KIND = 32;
  private static final long PER_THREAD_STREAM = 2;
  private static final int MOST_FIELDS = 48;

  /** One counter serves all sessions, so a handle is unknown in any session but its own. */
  private static final AtomicLong nextId = new AtomicLong(4096);

  private final Map<Long, Handle> live = new ConcurrentHashMap<>();

  static long newId() {
    return nextId.getAndIncrement();
  }

  /** Whether the id is null, or a stream or a context that every session has. */
  static boolean isPredefined(long id, int kind) {
    return id == 0
        || (kind == STREAM_KIND && id > 0 && id <= PER_THREAD_STREAM)
        || (kind == CONTEXT_KIND && ContextStack.isPrimary(id));
  }

  /** Null unless the handle is live and of this kind. */
  Handle find(long id, int kind) {
    Handle handle = live.get(id);
    return handle != null && handle.kind == kind ? handle : null;
  }

  /** Adds a handle's settings to a shape, with those of the descriptors that it keeps. */
  void describe(Handle handle, Shape.Builder shape) {
    handle.addSettingsTo(shape);
    for (long id : handle.kept) {
      Handle kept = live.get(id);
      if (kept == null) {
        shape.add(id);
      } else {
        kept.addSettingsTo(shape);
      }
    }
  }

  /** Takes an id that the worker has given as live, unless it is already. */
  void adopt(long id, int kind, long serial) {
    live.putIfAbsent(id, new Handle(kind, serial));
  }

  void drop(long id) {
    live.remove(id);
  }

  /** Applies a call that has succeeded, or is taken to. {@code serial} stands for its shape. */
  void apply(Operation operation, long[] numbers, long serial) {
    List<Operation.NewTrait> traits =
        operation.indexOf(Role.CHANGES) < 0
            ? List.of()
            : operation.newTraits(new Inputs(operation, numbers));
    for (int i = 0; i < operation.requestFields; i++) {
      Field field = operation.fields[i];
      switch (field.role()) {
        case CREATES -> live.put(numbers[i], new Handle(field.kind(), serial));
        case DESTROYS ->
            live.computeIfPresent(
                numbers[i], (id, handle) -> handle.kind == field.kind() ? null : handle);
        case CHANGES -> {
          change(operation, numbers, i, serial);
          if (operation.keptFields.length != 0) {
            long[] ids =
                Arrays.stream(operation.keptFields).mapToLong(kept -> numbers[kept]).toArray();
            live.computeIfPresent(numbers[i], (id, handle) -> handle.withKept(ids));
          }
        }
        default -> {}
      }
    }
    for (Operation.NewTrait trait : traits) {
      live.computeIfPresent(
          numbers[trait.field()], (id, handle) -> handle.withTrait(trait.trait(), trait.value()));
    }
  }

  /** Applies a call that has failed. {@code serial} must stand for no shape. */
  void applyFailure(Operation operation, long[] numbers, long serial) {
    for (int i = 0; i < operation.requestFields; i++) {
      Field field = operation.fields[i];
      if (field.role() == Role.CREATES) {
        live.remove(numbers[i]);
      } else if (field.role() == Role.CHANGES) {
        change(operation, numbers, i, serial);
      }
    }
  }

  /** Two handles that one call writes differ, so the field is part of the setting. */
  private void change(Operation operation, long[] numbers, int index, long serial) {
    Field field = operation.fields[index];
    long own = serial * MOST_FIELDS + index + 1;
    int name = settingName(field, operation, numbers);
    live.computeIfPresent(
        numbers[index],
        (id, handle) -> handle.kind == field.kind() ? handle.withSetting(name, own) : handle);
  }

  /** It includes the key, and if partial, which addresses are null and how long the arrays are. */
  private static int settingName(Field field, Operation operation, long[] numbers) {
    int form = field.key() >= 0 ? 1 + (int) numbers[field.key()] : field.partial() ? 1 : 0;
    for (int i = 0; field.partial() && i < operation.requestFields; i++) {
      if (operation.fields[i].role() == Role.SPANS) {
        form = 2 * form + (numbers[i] == 0 ? 0 : 1);
      } else if (operation.fields[i].role() == Role.HOST_IN) {
        form = 11 * form + (int) numbers[i];
      }
    }
    return 256 * form + field.setting();
  }

  private final class Inputs implements RuleInputs {
    private final Operation operation;
    private final long[] numbers;

    Inputs(Operation operation, long[] numbers) {
      this.operation = operation;
      this.numbers = numbers;
    }

    @Override
    public long number(int field) {
      return numbers[field];
    }

    @Override
    public long trait(int field, int trait) {
      Handle handle = find(numbers[field], operation.fields[field].kind());
      return handle == null ? 0 : handle.trait(trait);
    }
  }
}
