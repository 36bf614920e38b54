package io.graphflux.files.internal.events;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file as a source in the log, whose offsets are line numbers. Its name there is {@code
 * PATH#SIZE:CHECKSUM@COMMIT}, so a file is known again by its contents, also when it has moved or
 * grown. The commit is the latest when it was first opened.
 *
 * @param after the last line that the log has
 */
public record FedFile(String source, long after) {
  private static final Pattern NAME =
      Pattern.compile("(?s)(.*)#([0-9]{1,18}):([0-9a-f]{8})@([0-9]{1,18})");
  private static final Comparator<Known> BY_AGE = Comparator.comparingLong(Known::commit);

  private record Known(FedFile fed, String path, long size, long checksum, long commit) {}

  /** A {@code chosen} line comes before the log's. */
  public static FedFile find(Path file, LiveGraph graph, @Nullable Long chosen) {
    String path = file.toAbsolutePath().normalize().toString();
    List<Known> known = chosen == null ? known(graph.offsets()) : List.of();
    List<Known> prefixes = new ArrayList<>();
    CRC32C checksum = new CRC32C();
    long size = 0;
    try (InputStream in = new CheckedInputStream(Files.newInputStream(file), checksum)) {
      for (Known each : known) {
        size += IOUtils.skip(in, each.size() - size);
        if (size == each.size() && checksum.getValue() == each.checksum()) {
          prefixes.add(each);
        }
      }
      size += in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
    Known same = prefixes.stream().max(BY_AGE).orElse(null);
    if (same != null && same.size() == size) {
      return same.fed();
    }
    known.stream()
        .filter(each -> each.path().equals(path) && (same == null || each.commit() > same.commit()))
        .max(BY_AGE)
        .ifPresent(namesake -> refuse(file, namesake.fed().after()));
    return new FedFile(
        String.format(
            Locale.ROOT, "%s#%d:%08x@%d", path, size, checksum.getValue(), graph.latest()),
        same != null ? same.fed().after() : Objects.requireNonNullElse(chosen, 0L));
  }

  /** Shortest first. */
  private static List<Known> known(Map<String, Long> offsets) {
    List<Known> known = new ArrayList<>();
    offsets.forEach(
        (source, line) -> {
          Matcher name = NAME.matcher(source);
          if (name.matches()) {
            known.add(
                new Known(
                    new FedFile(source, line),
                    name.group(1),
                    Long.parseLong(name.group(2)),
                    Long.parseLong(name.group(3), 16),
                    Long.parseLong(name.group(4))));
          }
        });
    known.sort(Comparator.comparingLong(Known::size));
    return known;
  }

  private static void refuse(Path file, long line) {
    throw new GraphFluxException(
        String.format(
            "%s differs from the file of that name that was fed up to line %s. Pass %s if it is a"
                + " new file, or %s if it was mended.",
            file, line, Setting.AFTER_LINE.to("0"), Setting.AFTER_LINE.to(line)));
  }
}
