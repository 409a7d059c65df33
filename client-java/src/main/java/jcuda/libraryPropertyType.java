package jcuda;

import io.gpuwire.internal.Names;

/** The parts of a library's version. */
public class libraryPropertyType {
  public static final int MAJOR_VERSION = 0;
  public static final int MINOR_VERSION = 1;
  public static final int PATCH_LEVEL = 2;

  private libraryPropertyType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(libraryPropertyType.class, value);
  }
}
