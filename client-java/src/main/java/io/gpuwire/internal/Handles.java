package io.gpuwire.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A session's live handles, as its calls have left them. Thread-safe. */
final class Handles {
  private static final int STREAM_KIND = 1;
  private static final long PER_THREAD_STREAM = 2;

  /** One counter serves all sessions, so a handle is unknown in any session but its own. */
  private static final AtomicLong nextId = new AtomicLong(4096);

  private final Map<Long, Handle> live = new ConcurrentHashMap<>();

  static long newId() {
    return nextId.getAndIncrement();
  }

  /** Whether the id is null, or a stream that every session has. */
  static boolean isPredefined(long id, int kind) {
    return id == 0 || (kind == STREAM_KIND && id > 0 && id <= PER_THREAD_STREAM);
  }

  /** Null unless the handle is live and of this kind. */
  Handle find(long id, int kind) {
    Handle handle = live.get(id);
    return handle != null && handle.kind == kind ? handle : null;
  }

  void drop(long id) {
    live.remove(id);
  }

  /** Applies a call that has succeeded, or is taken to. {@code serial} stands for its shape. */
  void apply(Operation operation, long[] numbers, long serial) {
    for (int i = 0; i < operation.requestFields; i++) {
      Field field = operation.fields[i];
      switch (field.role()) {
        case CREATES -> live.put(numbers[i], new Handle(field.kind(), serial));
        case DESTROYS ->
            live.computeIfPresent(
                numbers[i], (id, handle) -> handle.kind == field.kind() ? null : handle);
        case CHANGES ->
            live.computeIfPresent(
                numbers[i],
                (id, handle) ->
                    withTraits(handle.withSetting(field.setting(), serial), operation, numbers));
        default -> {}
      }
    }
  }

  /** Applies a call that has failed. {@code serial} must stand for no shape. */
  void applyFailure(Operation operation, long[] numbers, long serial) {
    for (int i = 0; i < operation.requestFields; i++) {
      Field field = operation.fields[i];
      if (field.role() == Role.CREATES) {
        live.remove(numbers[i]);
      } else if (field.role() == Role.CHANGES) {
        live.computeIfPresent(
            numbers[i],
            (id, handle) ->
                handle.kind == field.kind() ? handle.withSetting(field.setting(), serial) : handle);
      }
    }
  }

  private static Handle withTraits(Handle handle, Operation operation, long[] numbers) {
    Handle changed = handle;
    for (int i = 0; i < operation.requestFields; i++) {
      int trait = operation.fields[i].trait();
      if (trait >= 0) {
        changed = changed.withTrait(trait, numbers[i]);
      }
    }
    return changed;
  }
}
