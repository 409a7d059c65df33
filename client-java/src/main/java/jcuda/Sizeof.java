package jcuda;

/** Sizes in bytes. */
public class Sizeof {
  public static final int BYTE = Byte.BYTES;
  public static final int CHAR = Character.BYTES;
  public static final int SHORT = Short.BYTES;
  public static final int INT = Integer.BYTES;
  public static final int FLOAT = Float.BYTES;
  public static final int LONG = Long.BYTES;
  public static final int DOUBLE = Double.BYTES;

  /** A device address, whatever the client's own word size. */
  public static final int POINTER;

  static {
    // JCuda does not declare it as a compile-time constant.
    POINTER = Long.BYTES;
  }

  private Sizeof() {}
}
