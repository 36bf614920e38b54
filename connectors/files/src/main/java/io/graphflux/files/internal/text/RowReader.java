package io.graphflux.files.internal.text;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import org.apache.commons.io.input.SequenceReader;
import org.jspecify.annotations.Nullable;

/** Cuts a text file into rows at one separator, and passes over those that are empty. */
final class RowReader implements AutoCloseable {
  static final char BLANKS = ' ';

  /** The parser takes an unclosed quote to run to the end, which then swallows this last line. */
  private static final String END = "\uffff";

  /** Like the last line, a character that Unicode keeps out of text. */
  private static final char NO_QUOTE = '\ufffe';

  private final TextFile file;
  private final Row row;
  private final CsvReader<Row> parser;
  private long lastLine;

  /** {@code paddedQuotes} allows blanks around quotes, which takes a slower parser. */
  RowReader(TextFile file, char separator, boolean paddedQuotes) {
    this.file = file;
    row = new Row(separator == BLANKS);
    try {
      parser =
          CsvReader.builder()
              .fieldSeparator(separator)
              .quoteCharacter(file.hasQuotes() ? '"' : NO_QUOTE)
              .allowExtraFields(true)
              .allowMissingFields(true)
              .trimWhitespacesAroundQuotes(paddedQuotes)
              .maxBufferSize(Row.LONGEST)
              .build(row, new SequenceReader(file.open(), new StringReader("\n" + END)));
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /** The one row that {@link #next} fills. */
  Row row() {
    return row;
  }

  /** The next row, valid until the next call, or null after the last. */
  @Nullable Row next() {
    while (advance()) {
      if (row.size() == 1 && row.end(0) == 1 && row.chars()[0] == END.charAt(0)) {
        return null;
      }
      if (row.size() > 0 && row.end(row.size() - 1) > 0) {
        if (row.chars()[row.end(row.size() - 1) - 1] == END.charAt(0)) {
          throw malformed(
              "a quote is never closed. Close it, or pass " + Setting.QUOTES.to("no"), null);
        }
        lastLine = row.line();
        return row;
      }
    }
    return null;
  }

  private boolean advance() {
    try {
      return parser.iterator().hasNext() && parser.iterator().next() != null;
    } catch (UncheckedIOException e) {
      throw file.failure(requireNonNull(e.getCause()));
    } catch (CsvParseException e) {
      boolean afterQuote =
          Messages.reason(e.getCause() == null ? e : e.getCause()).contains("after closing quote");
      throw malformed(
          afterQuote
              ? "text follows a closing quote. Quote the whole cell and double its quotes, or pass "
                  + Setting.QUOTES.to("no")
              : "a row has more than "
                  + Messages.count(Row.LONGEST)
                  + " characters or "
                  + Messages.count(Row.MOST_CELLS)
                  + " cells, or a quote is never closed",
          e);
    }
  }

  private MalformedRow malformed(String cause, @Nullable Exception failure) {
    return new MalformedRow(
        file.path() + ", line " + Math.max(row.line(), lastLine + 1) + ": " + cause + ".", failure);
  }

  @Override
  public void close() {
    try {
      parser.close();
    } catch (IOException e) {
      throw file.failure(e);
    }
  }

  /** A row that cannot be cut at this separator, though it might be at another. */
  static final class MalformedRow extends GraphFluxException {
    private static final long serialVersionUID = 1L;

    MalformedRow(String message, @Nullable Exception cause) {
      super(message, cause);
    }
  }
}
