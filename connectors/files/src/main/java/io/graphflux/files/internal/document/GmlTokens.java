package io.graphflux.files.internal.document;

import java.io.IOException;
import java.io.Reader;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts GML into brackets, strings and words. A string has entities, and no escapes. */
final class GmlTokens {
  private static final Pattern ENTITY =
      Pattern.compile("&(?:#([0-9]{1,7})|#[xX](\\p{XDigit}{1,6})|(\\p{Alnum}+));");
  private static final Map<String, String> NAMED =
      Map.of("amp", "&", "quot", "\"", "apos", "'", "lt", "<", "gt", ">");

  private final Reader text;
  private final Document document;
  private final char[] buffer = new char[64 << 10];
  private int position;
  private int limit;
  private int line = 1;
  private boolean hasUnknownEntity;

  GmlTokens(Reader text, Document document) {
    this.text = text;
    this.document = document;
  }

  int line() {
    return line;
  }

  /** A string keeps its opening quote alone. Empty at the end of the file. */
  String next() throws IOException {
    takeWhile(Character::isWhitespace);
    while (peek() == '#') {
      takeWhile(c -> c != '\n');
      takeWhile(Character::isWhitespace);
    }
    if (peek() == '[' || peek() == ']') {
      return String.valueOf(buffer[position++]);
    }
    if (peek() != '"') {
      return takeWhile(c -> !Character.isWhitespace(c) && "[]\"#".indexOf(c) < 0);
    }
    position++;
    int start = line;
    String string = takeWhile(c -> c != '"');
    if (peek() < 0) {
      throw document.error(start, "a quote is never closed. Close it");
    }
    position++;
    return '"' + ENTITY.matcher(string).replaceAll(each -> Matcher.quoteReplacement(decode(each)));
  }

  private String decode(MatchResult entity) {
    if (entity.group(3) == null) {
      return Character.toString(
          entity.group(1) == null
              ? Integer.parseInt(entity.group(2), 16)
              : Integer.parseInt(entity.group(1)));
    }
    if (!NAMED.containsKey(entity.group(3)) && !hasUnknownEntity) {
      hasUnknownEntity = true;
      document.job.notice(
          document.place(line) + ": entities such as " + entity.group() + " stay as written.");
    }
    return NAMED.getOrDefault(entity.group(3), entity.group());
  }

  private String takeWhile(IntPredicate wanted) throws IOException {
    StringBuilder taken = new StringBuilder();
    for (int c = peek(); c >= 0 && wanted.test(c); c = peek()) {
      if (taken.length() == Document.LONGEST_VALUE) {
        throw Document.tooLong();
      }
      line += c == '\n' ? 1 : 0;
      taken.append(buffer[position++]);
    }
    return taken.toString();
  }

  private int peek() throws IOException {
    if (position == limit) {
      limit = Math.max(0, text.read(buffer));
      position = 0;
    }
    return position < limit ? buffer[position] : -1;
  }
}
