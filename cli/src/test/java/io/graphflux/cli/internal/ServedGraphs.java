package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.files.ExportFormat;
import io.graphflux.files.GraphExport;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.split.EdgeSplit;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The learnable graphs as stores and on workers, and the calls that train and predict on them. */
abstract class ServedGraphs {
  private static final String QUICK = "--epochs 6 --hidden 16 --batch-size 64 --lr 0.03 --json";
  private static final Map<String, Graph> GRAPHS = new HashMap<>();
  private static final Map<String, Worker> WORKERS = new HashMap<>();

  @TempDir static Path stores;
  @TempDir Path folder;
  Path model;
  Path out;

  @BeforeAll
  static void saveAndServe() throws IOException {
    Store.save(Learnable.papers(), stores.resolve("papers"));
    Store.save(EdgeSplit.byRatio(0.7, 0.1).applyTo(Learnable.papers()), stores.resolve("cites"));
    Store.save(Learnable.movies(), stores.resolve("users"));
    Store.save(
        EdgeSplit.byRatio(0.7, 0.1).relation(Learnable.RATES).applyTo(Learnable.movies()),
        stores.resolve("ratings"));
    Store.save(
        Learnable.shapes(true)
            .withColumn("y", Learnable.classes(40, List.of("path", "full")))
            .withColumn("key", Learnable.keys("g", 40)),
        stores.resolve("typed"));
    Path dgl = stores.resolve("shapes.bin");
    GraphExport.of(
            Learnable.shapes(false)
                .withLabel("y", Column.of(LongStream.range(0, 40).map(id -> id % 2).toArray(), 1)),
            ExportFormat.DGL)
        .to(dgl);
    Call.output("import", dgl, stores.resolve("dgl"));
    Call.output("split --train 0.5 --val 0.25", stores.resolve("typed"));
    Call.output("split --train 0.5 --val 0.25", stores.resolve("dgl"));
    for (String name : List.of("papers", "cites", "users", "ratings", "typed", "dgl")) {
      GRAPHS.put(name, Store.open(stores.resolve(name)));
      WORKERS.put(name, Worker.start(GRAPHS.get(name), 0));
    }
  }

  @AfterAll
  static void stop() {
    WORKERS.values().forEach(Worker::close);
    GRAPHS.values().forEach(Graph::close);
  }

  @BeforeEach
  void nameFiles() {
    model = folder.resolve("saved.model");
    out = folder.resolve("out.csv");
  }

  static String served(String store) {
    return "--workers " + WORKERS.get(store).address();
  }

  JsonNode train(Object from, Object... flags) throws IOException {
    return new ObjectMapper().readTree(training(from, flags).out());
  }

  Call training(Object from, Object... flags) {
    return Call.of(
        Stream.concat(Stream.of("train", from, QUICK, "--model", model), Stream.of(flags))
            .toArray());
  }

  Call predicting(Object from, Object... flags) {
    return Call.of(
        Stream.concat(Stream.of("predict", from, "--model", model, "--out", out), Stream.of(flags))
            .toArray());
  }

  List<NamedCsvRecord> predict(Object from, Object... flags) throws IOException {
    assertThat(predicting(from, flags).out()).isEmpty();
    return rows(out);
  }

  static List<NamedCsvRecord> rows(Path file) throws IOException {
    try (CsvReader<NamedCsvRecord> csv = CsvReader.builder().ofNamedCsvRecord(file)) {
      return csv.stream().toList();
    }
  }

  static double[] vector(String cell) {
    return Pattern.compile(", ")
        .splitAsStream(cell.replaceAll("[\\[\\]]", ""))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  static int idOf(String key) {
    return Integer.parseInt(key.replaceAll("\\D", ""));
  }

  Path table(String header, int rows, IntFunction<String> row) throws IOException {
    return Files.writeString(
        folder.resolve("seeds.csv"),
        IntStream.range(0, rows).mapToObj(row).collect(joining("\n", header + "\n", "\n")));
  }

  static List<String> losses(Call run) {
    assertThat(run.out()).isNotEmpty();
    List<String> losses =
        Pattern.compile("loss \\S+")
            .matcher(run.err())
            .results()
            .map(found -> found.group())
            .toList();
    assertThat(losses).hasSize(6);
    return losses;
  }
}
