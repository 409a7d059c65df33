package jcuda;

/** The loader that JCuda's libraries call. */
public class LibUtilsCuda {
  private LibUtilsCuda() {}

  /** The same as {@link LibUtils#loadLibrary}. */
  public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
    LibUtils.loadLibrary(libraryName, dependentLibraryNames);
  }
}
