package io.gpuwire.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the client knows of a live handle. Immutable, but for a cache. */
final class Handle {
  private record Setting(int name, long serial) {}

  final int kind;
  final long creation;

  /** In the order in which they were made, since one may undo another. */
  private final List<Setting> settings;

  private final long[] traits;

  /** The ids of the descriptors that it points to. Their later changes are its own too. */
  final long[] kept;

  /** Of a function, once a launch has asked for it. */
  volatile KernelParameters.Kernel kernel;

  /** {@code creation} is the serial of the shape that created it. */
  Handle(int kind, long creation) {
    this(kind, creation, List.of(), new long[0], new long[0]);
  }

  private Handle(int kind, long creation, List<Setting> settings, long[] traits, long[] kept) {
    this.kind = kind;
    this.creation = creation;
    this.settings = settings;
    this.traits = traits;
    this.kept = kept;
  }

  long trait(int trait) {
    return trait < traits.length ? traits[trait] : 0;
  }

  Handle withTrait(int trait, long value) {
    long[] changed = Arrays.copyOf(traits, Math.max(traits.length, trait + 1));
    changed[trait] = value;
    return new Handle(kind, creation, settings, changed, kept);
  }

  /** Zero if it has not been made. */
  long setting(int name) {
    for (Setting setting : settings) {
      if (setting.name() == name) {
        return setting.serial();
      }
    }
    return 0;
  }

  Handle withSetting(int name, long serial) {
    List<Setting> changed = new ArrayList<>(settings);
    changed.removeIf(setting -> setting.name() == name);
    changed.add(new Setting(name, serial));
    return new Handle(kind, creation, changed, traits, kept);
  }

  Handle withKept(long[] ids) {
    return new Handle(kind, creation, settings, traits, ids);
  }

  /** Starts with a negative word, which no predefined id is. */
  void addSettingsTo(Shape.Builder shape) {
    shape.add(-1L - settings.size());
    shape.add(creation);
    for (Setting setting : settings) {
      shape.add(setting.serial());
    }
  }
}
