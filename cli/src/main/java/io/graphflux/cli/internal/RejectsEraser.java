package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Blanks the text and the reason of each rejected event that mentions an erased key. Lines are
 * overwritten in place and keep their length, so a feeder can go on appending to the file.
 */
final class RejectsEraser {
  private static final Pattern ESCAPE = Pattern.compile("(?:\\\\u\\p{XDigit}{4})++|\\\\[^u]");

  private static final Pattern QUOTED = Pattern.compile("\".*\"");

  /** What joins the parts of one name, as in {@code ann_b} or {@code 2.5}. */
  private static final String JOINERS = "_-.@";

  private final List<String> keys;
  private final Set<String> found = new HashSet<>();
  private long lines;

  RejectsEraser(List<String> keys) {
    this.keys = keys;
  }

  /** How many it has erased. */
  long lines() {
    return lines;
  }

  boolean hasFound(String key) {
    return found.contains(key);
  }

  void clean(Path file) {
    if (!Files.isRegularFile(file)) {
      return;
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file));
        RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      long start = 0;
      for (int next = 0; next >= 0; ) {
        next = in.read();
        if (next >= 0 && next != '\n') {
          line.write(next);
        } else {
          clean(line.toByteArray(), start, out);
          start += line.size() + 1;
          line.reset();
        }
      }
      out.getFD().sync();
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  private void clean(byte[] line, long start, RandomAccessFile file) throws IOException {
    Optional<ObjectNode> reject =
        parse(line).filter(JsonNode::isObject).map(ObjectNode.class::cast);
    List<String> texts = new ArrayList<>();
    if (reject.isPresent()) {
      String text = reject.get().path("text").asText();
      texts.addAll(List.of(text, unescaped(text)));
      // A reason has words and numbers of its own, and quotes those of the event.
      QUOTED
          .matcher(reject.get().path("reason").asText())
          .results()
          .forEach(quote -> texts.add(quote.group()));
    } else {
      String torn = new String(line, UTF_8);
      texts.addAll(List.of(torn, unescaped(torn), unescaped(unescaped(torn))));
    }
    List<String> named =
        keys.stream()
            .filter(
                key ->
                    texts.stream()
                        .anyMatch(
                            text -> names(text, key) || names(text, key.replace("\"", "\"\""))))
            .toList();
    if (named.isEmpty()) {
      return;
    }
    found.addAll(named);
    lines++;
    byte[] rest =
        reject
            .map(own -> own.put("reason", "erased").put("text", "").toString())
            .orElse("")
            .getBytes(UTF_8);
    byte[] padded = new byte[line.length];
    Arrays.fill(padded, (byte) ' ');
    System.arraycopy(rest, 0, padded, 0, rest.length <= line.length ? rest.length : 0);
    file.seek(start);
    file.write(padded);
  }

  /** A line may be half written. */
  private static Optional<JsonNode> parse(byte[] text) {
    try {
      return Optional.of(Json.parse(text).node());
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** JSON may spell a key with escapes, also where it is too malformed to parse. */
  private static String unescaped(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    parse(('"' + escape.group() + '"').getBytes(UTF_8))
                        .map(JsonNode::asText)
                        .orElse(escape.group())));
  }

  /** Whether a key is in a text, and not only as part of a longer word or number. */
  private static boolean names(String text, String key) {
    for (int at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) {
      if (!goesOn(text, at - 1, -1) && !goesOn(text, at + key.length(), 1)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a name goes on at a place, in a direction. */
  private static boolean goesOn(String text, int at, int direction) {
    int next =
        at >= 0 && at < text.length() && JOINERS.indexOf(text.charAt(at)) >= 0
            ? at + direction
            : at;
    return next >= 0 && next < text.length() && Character.isLetterOrDigit(text.charAt(next));
  }
}
