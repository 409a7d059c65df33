package jcuda.nvrtc;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which of the client's files a compilation on the server may have. The server names the files, so
 * it gets only what the program has pointed to: any file under an -I folder, and those with the
 * extension of a source under the source's folder or the current one. Paths are compared as they
 * are written, so a relative folder admits no absolute path.
 */
final class LocalHeaders {
  private static final Pattern FOLDER = Pattern.compile(" *(?:-I|--include-path)[ =]*(.*)");
  private static final Pattern SOURCE =
      Pattern.compile(".+\\.(h|hh|hpp|hxx|cuh|cu|c|cc|cpp|inc|inl|ipp|tcc|def)");

  private final String sourceFolder;
  private final List<String> folders = new ArrayList<>();

  LocalHeaders(String source, List<String> options) {
    sourceFolder =
        source.substring(
            0, Math.max(source.lastIndexOf('/'), source.lastIndexOf(File.separatorChar)) + 1);
    for (var rest = options.iterator(); rest.hasNext(); ) {
      Matcher option = FOLDER.matcher(rest.next());
      if (option.matches()) {
        folders.add(option.group(1).isEmpty() && rest.hasNext() ? rest.next() : option.group(1));
      }
    }
    folders.removeIf(String::isEmpty);
  }

  boolean allows(Path file) {
    return folders.stream().anyMatch(folder -> holds(folder, file))
        || (SOURCE.matcher(String.valueOf(file.getFileName())).matches()
            && (holds(sourceFolder, file) || holds(".", file)));
  }

  private static boolean holds(String folder, Path file) {
    try {
      Path rest = Path.of(folder).normalize().relativize(file.normalize());
      return !rest.startsWith("..");
    } catch (IllegalArgumentException e) {
      return false; // It is no path, or only one of the two is absolute.
    }
  }
}
