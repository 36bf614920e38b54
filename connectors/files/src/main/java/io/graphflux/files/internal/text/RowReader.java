package io.graphflux.files.internal.text;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.Reader;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Cuts lines into cells. The CSV parser is given one line at a time, and more only when it asks
 * from inside a quoted cell. So it never waits for a stream, and a bad line spoils only itself.
 */
final class RowReader {
  static final String BLANKS = " ";

  /** A character that Unicode keeps out of text. */
  private static final char NO_QUOTE = '\ufffe';

  private final TextLines lines;
  private final Row row;
  private final CsvReader.CsvReaderBuilder settings;
  private @Nullable Iterator<Row> parser;
  private boolean allowsPadding;
  private long number;
  private int offered;
  private long offeredInRow;
  private boolean isUnclosed;

  /** The row's text, if it has several lines. */
  private @Nullable String joined;

  RowReader(TextLines lines, String separator, ImportOptions options) {
    boolean quotes = !Boolean.FALSE.equals(options.quotes);
    this.lines = lines;
    row = new Row(separator.equals(BLANKS));
    allowsPadding = separator.equals(BLANKS) || !quotes;
    settings =
        CsvReader.builder()
            .fieldSeparator(separator)
            .quoteCharacter(quotes ? '"' : NO_QUOTE)
            .allowExtraFields(true)
            .allowMissingFields(true)
            .skipEmptyLines(false)
            .maxBufferSize(TextLines.LONGEST + TextBytes.BUFFER);
  }

  /**
   * The row that starts at the current line, valid until the next call.
   *
   * @throws BadRow after which that line is still the current one
   */
  Row cut() {
    number = lines.number();
    joined = null;
    lines.check();
    lines.mark();
    String fault = parse();
    // Blanks around quotes take a slower parser, so that one starts only when it is needed.
    if (!allowsPadding && (fault != null || row.hasPaddedQuote())) {
      allowsPadding = true;
      settings.trimWhitespacesAroundQuotes(true);
      backToFirstLine();
      fault = parse();
    }
    if (fault != null) {
      throw refuse(fault);
    }
    if (lines.number() > number) {
      joined = lines.markedText();
      // The parser saw a line feed for each break, and the cell keeps the file's own.
      if (joined.indexOf('\r') >= 0) {
        settings.build(row, joined).iterator().next();
      }
    }
    return row;
  }

  /** The error for the row that was cut last. Any further lines of it will be read again. */
  BadRow refuse(String cause) {
    backToFirstLine();
    joined = null;
    return new BadRow(place(), cause);
  }

  private void backToFirstLine() {
    parser = null;
    lines.rewind();
    lines.advance();
    lines.mark();
  }

  private @Nullable String parse() {
    offered = 0;
    offeredInRow = 0;
    isUnclosed = false;
    try {
      if (parser == null) {
        parser = settings.build(row, new Offer()).iterator();
      }
      parser.next();
      return isUnclosed
          ? "a quote is never closed. Close it, or pass " + Setting.QUOTES.to("no")
          : null;
    } catch (CsvParseException e) {
      if (e.getCause() instanceof GraphFluxException cause) {
        if (cause instanceof BadRow further) {
          return "a quoted cell runs on to " + Messages.clause(further);
        }
        throw cause;
      }
      return Messages.reason(Objects.requireNonNullElse(e.getCause(), e))
              .contains("after closing quote")
          ? "text follows a closing quote. Quote the whole cell and double its quotes, or pass "
              + Setting.QUOTES.to("no")
          : "the row has more than "
              + Messages.count(TextLines.LONGEST)
              + " characters or "
              + Messages.count(Row.MOST_CELLS)
              + " cells. Check that it is the right file";
    }
  }

  long number() {
    return number;
  }

  String place() {
    return lines.path() + ", line " + number;
  }

  /** The row as it was written. */
  String text() {
    return joined == null ? lines.text() : joined;
  }

  /** Hands the parser the current line, with a line feed. */
  private final class Offer extends Reader {
    @Override
    public int read(char[] to, int at, int room) {
      if (offered > lines.length()) {
        offeredInRow += offered;
        // On a stream, a stray quote would hold up the events behind it.
        isUnclosed = lines.isStream() || offeredInRow > TextLines.LONGEST || !lines.advance();
        if (isUnclosed) {
          return -1;
        }
        lines.check();
        offered = 0;
      }
      int count = Math.min(room, lines.length() - offered);
      lines.copy(offered, count, to, at);
      if (count < room) {
        to[at + count++] = '\n';
      }
      offered += count;
      return count;
    }

    @Override
    public void close() {}
  }
}
