package dev.alluvium.kernel.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Drive letters and network shares. They are known by their spelling, on every system. */
final class WindowsPaths {
  private static final String FILE = "file";
  private static final String VERBATIM = "(?:\\\\\\\\[?.]\\\\)";
  private static final Pattern ON_DRIVE =
      Pattern.compile(
          "(?:" + VERBATIM + "|file:)?([a-z]:)([/\\\\].*)?",
          Pattern.DOTALL | Pattern.CASE_INSENSITIVE);
  private static final Pattern ON_SHARE =
      Pattern.compile(
          "(?:" + VERBATIM + "UNC\\\\|\\\\\\\\)([^/\\\\?.][^/\\\\]*)([/\\\\][^/\\\\]+)(.*)",
          Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

  private WindowsPaths() {}

  /** The location of {@code C:\t} or {@code \\host\share\t}; null for text of any other form. */
  static @Nullable Location parse(String text) {
    Matcher drive = ON_DRIVE.matcher(text);
    if (drive.matches()) {
      return new Location(
          FILE,
          "",
          "/" + drive.group(1) + normalise(Objects.requireNonNullElse(drive.group(2), "")));
    }
    Matcher share = ON_SHARE.matcher(text);
    if (!share.matches()) {
      return null;
    }
    // In a file: URI, localhost stands for no host at all, and the share would become a folder.
    String host = share.group(1).equalsIgnoreCase("localhost") ? "127.0.0.1" : share.group(1);
    return new Location(FILE, host, normalise(share.group(2)) + normalise(share.group(3)));
  }

  /** Reads a local path that starts with two slashes as a share, as Windows does. */
  static Location withShare(Location location) {
    Location share =
        location.scheme().equals(FILE) && location.path().startsWith("//")
            ? parse(location.path().replace('/', '\\').replaceFirst("^\\\\{3}", "\\\\\\\\"))
            : null;
    return share == null ? location : share;
  }

  /** Whether the text is a letter and a colon. */
  static boolean isDrive(String text) {
    return text.length() == 2 && hasDrive("/" + text);
  }

  /** Whether the path of a location starts with a drive, as {@code /C:/t} does. */
  static boolean hasDrive(String path) {
    return path.length() >= 3
        && path.charAt(2) == ':'
        && path.charAt(0) == '/'
        && path.charAt(1) < 0x80
        && Character.isLetter(path.charAt(1))
        && (path.length() == 3 || path.charAt(3) == '/' || path.charAt(3) == '\\');
  }

  /** The one spelling of a path that has a drive, so that equal files have equal locations. */
  static String canonical(String path) {
    return "/" + Character.toUpperCase(path.charAt(1)) + path.substring(2).replace('\\', '/');
  }

  private static String normalise(String path) {
    List<String> names = new ArrayList<>();
    for (String name : path.split("[/\\\\]", -1)) {
      if (name.equals("..") && !names.isEmpty()) {
        names.remove(names.size() - 1);
      } else if (!name.isEmpty() && !name.equals(".") && !name.equals("..")) {
        names.add(name);
      }
    }
    return names.isEmpty() ? "" : "/" + String.join("/", names);
  }
}
