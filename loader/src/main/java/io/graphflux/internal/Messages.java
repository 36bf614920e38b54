package io.graphflux.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import java.io.EOFException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Pieces of one-line error messages. */
public final class Messages {
  private static final int LONGEST_QUOTE = 80;
  private static final int LONGEST_LIST = 12;
  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB");

  private Messages() {}

  /** Users' text in quotes, cut short, with nothing in it that a terminal would act on. */
  public static String quote(Object value) {
    String text = value.toString();
    return '"'
        + printable(text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text)
        + '"';
  }

  /** The text with its control characters spelled out. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    text.codePoints()
        .forEach(
            c ->
                shown.append(
                    Character.isISOControl(c)
                        ? String.format("\\x%02x", c)
                        : Character.toString(c)));
    return shown.toString();
  }

  /** The first few names, or "none". */
  public static String list(Collection<?> names) {
    if (names.isEmpty()) {
      return "none";
    }
    String first =
        names.stream()
            .limit(LONGEST_LIST)
            .map(name -> printable(name.toString()))
            .collect(joining(", "));
    return names.size() > LONGEST_LIST
        ? first + " and " + (names.size() - LONGEST_LIST) + " more"
        : first;
  }

  /** A number with thousands separators. */
  public static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** A size in the largest binary unit that it fills. */
  public static String bytes(long size) {
    if (size < 1024) {
      return size + " B";
    }
    int unit = Math.min((63 - Long.numberOfLeadingZeros(size)) / 10, UNITS.size());
    return String.format(Locale.ROOT, "%.1f %s", size / Math.pow(1024, unit), UNITS.get(unit - 1));
  }

  /** Why something failed, in plain words. */
  public static String reason(Throwable failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof FileAlreadyExistsException || failure instanceof NotDirectoryException) {
      return "a file stands where a folder should be";
    }
    if (failure instanceof EOFException && failure.getMessage() == null) {
      return "it is cut short";
    }
    if (failure instanceof UncheckedIOException unchecked) {
      return reason(requireNonNull(unchecked.getCause()));
    }
    String message =
        failure instanceof FileSystemException file ? file.getReason() : failure.getMessage();
    return firstLine(message, failure);
  }

  /** The {@link #reason} with its settings still marked, for an error that wraps or sends it. */
  public static String marked(Throwable failure) {
    String marked =
        failure instanceof SettingException wrong
            ? wrong.marked
            : failure instanceof GraphFluxException failed ? failed.marked() : null;
    return marked == null ? reason(failure) : firstLine(marked, failure);
  }

  private static String firstLine(@Nullable String message, Throwable failure) {
    return message == null || message.isBlank()
        ? failure.getClass().getSimpleName()
        : message.strip().lines().findFirst().orElseThrow();
  }

  /** The {@link #reason} without its full stop, to stand inside a sentence. */
  public static String clause(Throwable failure) {
    return reason(failure).replaceAll("\\.$", "");
  }

  /** The failure to read or write a file; {@code action} is a verb. */
  public static GraphFluxException cannot(String action, Path path, Throwable cause) {
    return new GraphFluxException(
        "Cannot " + action + " " + path + ": " + reason(cause) + ".", cause);
  }

  /** The value under a name that a user gave, or an error that lists the names there are. */
  public static <K, V> V named(Map<K, V> values, K name, String kind) {
    V value = values.get(name);
    if (value == null) {
      throw new IllegalArgumentException(
          "There is no "
              + kind
              + " "
              + quote(name)
              + ". There are: "
              + list(values.keySet())
              + ".");
    }
    return value;
  }

  /** Passes each distinct notice on once. Any thread may call the result. */
  public static Consumer<String> once(Consumer<String> notices) {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    return line -> {
      if (seen.add(line)) {
        notices.accept(line);
      }
    };
  }

  /** The only name there is, or an error that asks for a choice. */
  public static <T> T only(Collection<T> names, String kind) {
    if (names.size() != 1) {
      throw new SettingException("Name the " + kind + ". There are: " + list(names) + ".");
    }
    return names.iterator().next();
  }

  /** A setting's value, if it lies in its range. */
  public static int inRange(String what, int value, int least, int most) {
    if (value < least || value > most) {
      throw new SettingException(
          "The " + what + " must be from " + least + " to " + count(most) + ", not " + value + ".");
    }
    return value;
  }
}
