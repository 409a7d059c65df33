package jcuda;

import java.util.Locale;

/** Names and loads a program's own native libraries. This client has none. */
public final class LibUtils {
  /** Families of operating systems. */
  public enum OSType {
    ANDROID,
    APPLE,
    LINUX,
    SUN,
    WINDOWS,
    UNKNOWN
  }

  /** Families of processors. */
  public enum ArchType {
    PPC,
    PPC_64,
    SPARC,
    X86,
    X86_64,
    ARM,
    ARM64,
    AARCH64,
    MIPS,
    MIPS64,
    RISC,
    UNKNOWN
  }

  private LibUtils() {}

  /**
   * Loads libraries from {@code java.library.path}, the dependencies first.
   *
   * @throws UnsatisfiedLinkError if one cannot be loaded
   */
  public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
    for (String dependency : dependentLibraryNames) {
      System.loadLibrary(dependency);
    }
    System.loadLibrary(libraryName);
  }

  /** Adds this platform's prefix and extension, as in {@code libNAME.so}. */
  public static String createLibraryFileName(String libraryName) {
    return System.mapLibraryName(libraryName);
  }

  /** Adds the system and the processor, as in {@code NAME-linux-x86_64}. */
  public static String createPlatformLibraryName(String baseName) {
    return baseName + ("-" + calculateOS() + "-" + calculateArch()).toLowerCase(Locale.ROOT);
  }

  public static OSType calculateOS() {
    if (property("java.vendor").contains("android")) {
      return OSType.ANDROID;
    }
    return switch (property("os.name").split(" ", 2)[0]) {
      case "linux" -> OSType.LINUX;
      case "mac", "darwin" -> OSType.APPLE;
      case "windows" -> OSType.WINDOWS;
      case "sunos", "solaris" -> OSType.SUN;
      default -> OSType.UNKNOWN;
    };
  }

  public static ArchType calculateArch() {
    return switch (property("os.arch")) {
      case "amd64", "x86_64" -> ArchType.X86_64;
      case "x86", "i386", "i486", "i586", "i686" -> ArchType.X86;
      case "aarch64" -> ArchType.AARCH64;
      case "arm64" -> ArchType.ARM64;
      case "arm", "armv7l" -> ArchType.ARM;
      case "ppc64", "ppc64le" -> ArchType.PPC_64;
      case "ppc", "powerpc" -> ArchType.PPC;
      case "sparc", "sparcv9" -> ArchType.SPARC;
      case "mips64", "mips64el" -> ArchType.MIPS64;
      case "mips", "mipsel" -> ArchType.MIPS;
      case "riscv64", "pa_risc", "pa_risc2.0" -> ArchType.RISC;
      default -> ArchType.UNKNOWN;
    };
  }

  private static String property(String name) {
    return System.getProperty(name, "").toLowerCase(Locale.ROOT);
  }
}
