package io.graphflux.experiments.internal.report;

import io.graphflux.experiments.internal.results.Results;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The results as one page, which holds its data, its styles and the chart library uPlot. */
public final class HtmlReport {
  private static final Pattern SLOT = Pattern.compile("\\{\\{([\\w./]+)}}");
  private static final String UPLOT = "uplot/";

  private HtmlReport() {}

  /** Writes the page. Its folder is made if it is missing. */
  public static void write(Results results, Path file) {
    // Without a "<", no name can end its script block or open a comment in it.
    String data = PageData.of(results).toString().replace("<", "\\u003c");
    String page =
        SLOT.matcher(resource("report.html"))
            .replaceAll(
                slot ->
                    Matcher.quoteReplacement(
                        slot.group(1).equals("data") ? data : part(slot.group(1))));
    try {
      Files.createDirectories(file.toAbsolutePath().resolve("..").normalize());
      Files.write(file, page.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  private static String part(String name) {
    if (!name.startsWith(UPLOT)) {
      return resource(name);
    }
    String version =
        resource("/META-INF/maven/org.webjars.npm/uplot/pom.properties")
            .replaceFirst("(?sm).*^version=(\\S+).*", "$1");
    return resource(
        "/META-INF/resources/webjars/" + UPLOT + version + "/" + name.substring(UPLOT.length()));
  }

  private static String resource(String name) {
    try (InputStream in = HtmlReport.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IllegalStateException("The report needs " + name + " on the class path.");
      }
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
