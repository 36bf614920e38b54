package io.graphflux.files.internal.document;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.text.TextBytes;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A format of one file, known by the ending of its name or by its start. */
public final class DocumentFormat implements Format {
  public static final Format GRAPHML =
      new DocumentFormat("a GraphML file", "graphml", xml("graphml"), GraphMlParser::parse);
  public static final Format GEXF =
      new DocumentFormat("a GEXF file", "gexf", xml("gexf"), GexfParser::parse);
  public static final Format GML =
      new DocumentFormat(
          "a GML file",
          "gml",
          "(?:(?:#|Creator|Version)[^\\n]*+\\s++){0,20}graph\\s*+\\[",
          GmlParser::parse);

  /** A file named .json may also be a table with an object on each line. */
  public static final Format NODE_LINK =
      new DocumentFormat(
          "node-link JSON",
          "(?!)",
          "\\{.*\"(multigraph\"\\s*:|(nodes|edges|links)\"\\s*:\\s*\\[\\s*[{\\]])",
          NodeLinkParser::parse);

  private static final Pattern DECLARED_ENCODING =
      Pattern.compile("<\\?xml[^>]*encoding=[\"']([A-Za-z][\\w.-]*)");

  private interface Parser {
    void parse(Reader text, Document document) throws IOException;
  }

  private final String name;
  private final Pattern ending;
  private final Pattern start;
  private final Parser parser;

  private DocumentFormat(String name, String ending, String start, Parser parser) {
    this.name = name;
    this.ending = Pattern.compile("(?i)\\." + ending + "(\\.gz)?$");
    this.start = Pattern.compile("(?s)\\s*+" + start);
    this.parser = parser;
  }

  private static String xml(String root) {
    return "(<[?!].*)?<" + root + "[\\s>]";
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean recognises(Path source) {
    return Files.isRegularFile(source)
        && (ending.matcher(Folders.nameOf(source)).find()
            || start.matcher(TextBytes.start(source)).lookingAt());
  }

  @Override
  public void read(Path source, ImportJob job) {
    read(source, job, tables -> {});
  }

  /** {@code attributes} may say what the columns of its tables mean. */
  public void read(Path source, ImportJob job, Consumer<List<TableSpec>> attributes) {
    Document document = new Document(source, job);
    try (Reader text = TextBytes.strict(source, encodingOf(source, job))) {
      parser.parse(text, document);
    } catch (IOException e) {
      throw Messages.cannot("read", source, e);
    }
    new DocumentTables(document).read(attributes);
  }

  /** XML may declare its own, which the user's choice comes before. */
  private static @Nullable Charset encodingOf(Path source, ImportJob job) {
    Matcher declared = DECLARED_ENCODING.matcher(TextBytes.start(source));
    return job.options().encoding == null
            && declared.lookingAt()
            && Charset.isSupported(declared.group(1))
        ? Charset.forName(declared.group(1))
        : job.options().encoding;
  }
}
