package jcuda;

/**
 * A device address, or the id of an object on the server. Calls that create something overwrite it,
 * without synchronisation.
 */
public abstract class NativePointerObject {
  // Programs read this field by reflection, so it has JCuda's name.
  long nativePointer;

  protected NativePointerObject() {}

  protected NativePointerObject(long nativePointer) {
    this.nativePointer = nativePointer;
  }

  protected NativePointerObject(NativePointerObject other) {
    this(other.nativePointer);
  }

  protected long getNativePointer() {
    return nativePointer;
  }

  @Override
  public String toString() {
    return getClass().getSimpleName() + "[nativePointer=0x" + Long.toHexString(nativePointer) + "]";
  }

  @Override
  public int hashCode() {
    return Long.hashCode(nativePointer);
  }

  /** Compares the class and the base address, but not a {@link Pointer}'s offset. */
  @Override
  @SuppressWarnings("EqualsGetClass") // JCuda's behaviour.
  public boolean equals(Object other) {
    return other != null
        && getClass() == other.getClass()
        && nativePointer == ((NativePointerObject) other).nativePointer;
  }
}
