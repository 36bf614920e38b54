package io.graphflux.experiments.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.experiments.internal.results.Results;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class HtmlReportTest {
  @TempDir Path folder;

  private String page(Results results) throws IOException {
    Path file = folder.resolve("out/report.html");
    HtmlReport.write(results, file);
    return Files.readString(file);
  }

  @Test
  void everyViewIsDrawnOfflineAndNamesStayText() throws Exception {
    String page = page(MadeUp.sweep(MadeUp.AWKWARD));
    assertThat(page).contains("The MIT License");
    Chromium.Visit visit = Chromium.open(page, folder);
    assertThat(visit.console()).isEmpty();
    assertThat(visit.seen("requests")).isEmpty();
    // Eight charts in each of five choices of repeats, at both settings that have points.
    assertThat(visit.seen("drawn")).hasSize(8 * 5 * 2);
    assertThat(visit.seen("blank")).isEmpty();
    assertThat(visit.seen("heading")).containsExactly(MadeUp.AWKWARD);
    assertThat(visit.seen("failures")).hasSize(3).allMatch(line -> line.endsWith(MadeUp.AWKWARD));
    assertThat(visit.seen("tags")).contains("CANVAS").doesNotContain("B");
  }

  @Test
  void theBrowserCheckSeesErrorsRequestsAndBlankCharts() throws Exception {
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String image = "http://127.0.0.1:" + own.getLocalPort() + "/image.png";
      String broken =
          page(MadeUp.sweep("delay"))
              .replace("Content-Security-Policy", "none")
              .replace(
                  "<body>",
                  "<body><img src='"
                      + image
                      + "'><script>"
                      + "CanvasRenderingContext2D.prototype.stroke = () => {};"
                      + "CanvasRenderingContext2D.prototype.fill = () => {}; missing()</script>");
      Chromium.Visit visit = Chromium.open(broken, folder);
      assertThat(visit.console()).anyMatch(line -> line.contains("missing is not defined"));
      assertThat(visit.seen("requests")).containsExactly(image);
      assertThat(visit.seen("drawn")).isEmpty();
      assertThat(visit.seen("blank")).isNotEmpty();
    }
  }
}
