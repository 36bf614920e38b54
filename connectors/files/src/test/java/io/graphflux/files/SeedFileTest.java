package io.graphflux.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeedFileTest {
  private static final Plan NODES = Plan.nodes();
  private static final Plan LINKS = Plan.links(Relation.DEFAULT);

  @TempDir Path folder;

  private GraphImport file(String lines) throws IOException {
    return GraphImport.of(
        Files.writeString(folder.resolve("seeds.csv"), lines.replace('/', '\n') + "\n"));
  }

  private static Plan plan(String kind) {
    Plan plan = kind.startsWith("links") ? LINKS : NODES;
    return kind.contains("@") ? plan.time(kind.substring(kind.indexOf('@') + 1)) : plan;
  }

  /** Each column as name, type and values, in the order of the names. */
  private static String describe(Frame frame) {
    return new TreeMap<>(frame.columns())
        .entrySet().stream()
            .map(
                entry -> {
                  Column column = entry.getValue();
                  return entry.getKey()
                      + " "
                      + column.type()
                      + " "
                      + (column.type().element() == ElementType.TEXT
                          ? LongStream.range(0, column.length())
                              .mapToObj(column::getText)
                              .toList()
                              .toString()
                          : Arrays.toString(column.toLongArray()));
                })
            .collect(joining("; "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
                  nodes      | 007/7/007                             | key text [007, 7, 007]
                  nodes      | ann lee/bob ray                       | key text [ann lee, bob ray]
                  nodes      | key                                   | key text []
                  nodes      | paper;y/35;1                          | key text [35]; y int64 [1]
                  nodes      | y,Key/1,007                           | key text [007]; y int64 [1]
                  nodes      | y,node_id/1,007                       | key text [007]; y int64 [1]
                  nodes      | ,user,y/0,35,1                        | key text [35]; y int64 [1]
                  nodes      | key,batch/a,1                         | batch_2 int64 [1]; key text [a]
                  nodes@time | time,who/1700000000000,a              | key text [a]; time int64 [1700000000000]
                  nodes@at   | key,At/a,20190501/b,5.0               | at int64 [20190501, 5]; key text [a, b]
                  nodes@at   | key,seed_time/a,3                     | at int64 [3]; key text [a]
              nodes@at   | key,time/a,1970-01-02                 | at int64 (seconds) [86400]; key text [a]
                  nodes@time | a,1970-01-02/b,1970-01-01 00:00:01.25 | key text [a, b]; time int64 (milliseconds) [86400000, 1250]
                  links@time | 1 2 30/2 03 40                        | dst text [2, 03]; src text [1, 2]; time int64 [30, 40]
                  links      | target,edge_label,source/2,0,1        | dst text [2]; edge_label int64 [0]; src text [1]
                  links      | a,b,Edge Label,Dst Neg/1,2,0,3        | dst text [2]; dst_neg text [3]; edge_label int64 [0]; src text [1]
          links      | user,item,dst_neg_1/1,2,007           | dst text [2]; dst_neg_1 text [007]; src text [1]
          """)
  void textGivesKeysAsTheyStandAndTimesAsTheyAreWritten(String kind, String lines, String expected)
      throws IOException {
    assertThat(describe(file(lines).seedsFor(plan(kind)))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nodes      | key,y/a,1/,2              | line 3, column 1 (key): the id is empty
          nodes      | key,y/a,1/b,2,3/c,4       | line 3: it has 3 cells
          nodes      | time/5                    | has no column for "key"
          nodes@time | key,time/a,1/b,           | line 3, column 2 (time): the time is missing
          nodes@time | key,time/a,1.5            | line 2, column 2 (time): "1.5" is not a whole number
          nodes@time | key,time/a,1e999999999    | is not a whole number
          nodes@time | key,time/a,02-01-2020     | dateFormat
          nodes@time | key,time/a,2020-01-31/b,7 | line 3, column 2 (time): "7" is a number below dates
          links@time | 1,2,5,30                  | which column holds the times
          links      | src,dst,dst_neg/1,2,      | line 2, column 3 (dst_neg): the id is empty
          """)
  void anErrorNamesItsPlace(String kind, String lines, String message) throws IOException {
    GraphImport seeds = file(lines);
    assertThatThrownBy(() -> seeds.seedsFor(plan(kind)))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("seeds.csv", message);
  }

  @Test
  void timesThatAreAbsentOrHaveNoUnitGetANotice() throws IOException {
    List<String> notices = new ArrayList<>();
    file("key,stamp/a,5").notices(notices::add).seedsFor(NODES.time("time"));
    assertThat(notices).last().asString().contains("has no column time");
    file("key,time/a,5").notices(notices::add).seedsFor(NODES.time("time"));
    assertThat(notices).last().asString().contains("unit of the graph's times");
  }

  @Test
  void theOptionsForTextSettleWhatCannotBeDetected() throws IOException {
    assertThat(
            describe(
                file("customer,day/ann,02.01.1970")
                    .header(true)
                    .dateFormat("dd.MM.yyyy")
                    .seedsFor(NODES.time("day"))))
        .isEqualTo("day int64 (seconds) [86400]; key text [ann]");
  }

  @Test
  void aTableTooLargeForMemoryBuffersOutlivesItsReading() throws IOException {
    Frame frame =
        file(IntStream.range(0, 100_000)
                .mapToObj(row -> "k" + row + "," + row)
                .collect(joining("/", "key,y/", "")))
            .seedsFor(NODES);
    assertThat(frame.column("key").getText(99_999)).isEqualTo("k99999");
    assertThat(frame.column("y").getLong(99_999)).isEqualTo(99_999);
  }

  @Test
  void parquetKeepsItsTypes() throws SQLException {
    Path file = folder.resolve("seeds.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute(
          "COPY (SELECT '007' AS dst, 7 AS src, [1, 2] AS dst_neg, TIMESTAMP '1970-01-01"
              + " 00:00:01.5' AS time, DATE '1970-01-02' AS paid) TO '"
              + file
              + "'");
    }
    assertThat(describe(GraphImport.of(file).seedsFor(LINKS.time("time"))))
        .isEqualTo(
            "dst text [007]; dst_neg int32[2] [1, 2]; paid int64 (seconds) [86400]; src int32 [7];"
                + " time int64 (milliseconds) [1500]");
  }

  @Test
  void anArrowStreamIsATableToo() throws IOException {
    Path file = folder.resolve("seeds.arrow");
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root =
            VectorSchemaRoot.of(
                Column.of(new long[] {4, 4}).toArrow("paper", allocator),
                Column.of(new int[] {8, 9}).toArrow("time", allocator));
        ArrowStreamWriter writer = new ArrowStreamWriter(root, null, Files.newOutputStream(file))) {
      writer.writeBatch();
    }
    assertThat(describe(GraphImport.of(file).seedsFor(NODES.time("time"))))
        .isEqualTo("key int64 [4, 4]; time int64 [8, 9]");
  }
}
