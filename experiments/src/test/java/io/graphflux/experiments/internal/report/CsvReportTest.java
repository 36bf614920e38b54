package io.graphflux.experiments.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.GraphFluxException;
import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvReportTest {
  @TempDir Path folder;

  private List<NamedCsvRecord> read(String file) throws IOException {
    try (CsvReader<NamedCsvRecord> csv =
        CsvReader.builder().ofNamedCsvRecord(folder.resolve(file))) {
      return csv.stream().toList();
    }
  }

  @Test
  void everyPointAndRunIsARow() throws IOException {
    Run run = MadeUp.run("window 32", Map.of("window", "x"), 1, 50, 32);
    CsvReport.write(
        new Results("e", List.of(run, MadeUp.failed("window 1", Map.of(), 2, "lost"))), folder);
    List<NamedCsvRecord> series = read("series.csv");
    assertThat(series.stream().map(row -> Double.valueOf(row.getField("batches_per_second"))))
        .isEqualTo(run.series().stream().map(point -> point.batchesPerSecond()).toList());
    assertThat(series.get(6).getField("p99_millis")).isEmpty();
    assertThat(series.get(0).getField("window")).isEqualTo("32");
    assertThat(Files.readAllLines(folder.resolve("runs.csv")))
        .containsExactly(
            "version,experiment,policy,sweep.window,repeat,batches,batches_per_second,wait_share,"
                + "peak_bytes,mean_bytes,p50_millis,p90_millis,p99_millis,skipped_batches,"
                + "skipped_seeds,bottleneck,failure",
            "1,e,window 32,x,1,500,50,0.5,33554432,16777216,20,30,72,0,0,window,",
            "1,e,window 1,,2,,,,,,,,,,,,lost");
  }

  @Test
  void aFileThatCannotBeWrittenIsNamedByItsFolder() throws IOException {
    Files.createDirectory(folder.resolve("runs.csv"));
    assertThatThrownBy(() -> CsvReport.write(new Results("e", List.of()), folder))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageStartingWith("Cannot write the CSV files in " + folder);
  }

  @Test
  void namesStayText() throws IOException {
    for (String name : List.of(MadeUp.AWKWARD, "+1", "-a", "@a", "\t=1", " =1", "a=\"b\",\r\nc")) {
      CsvReport.write(
          new Results(name, List.of(MadeUp.failed(name, Map.of(name, name), 1, name))), folder);
      NamedCsvRecord row = read("runs.csv").get(0);
      for (String column : List.of("experiment", "policy", "sweep." + name, "failure")) {
        assertThat(row.getField(column)).isEqualTo(name.startsWith("a") ? name : "'" + name);
      }
    }
  }
}
