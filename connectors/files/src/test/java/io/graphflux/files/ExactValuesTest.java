package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactValuesTest extends FeedsFiles {
  private static String edge(String column, String value) {
    return "{\"src\": 1, \"dst\": 2, \"" + column + "\": " + value + "}\n";
  }

  private ColumnType typeOf(String column) {
    try (LiveGraph live = LiveGraph.read(store())) {
      return live.info().relations().get(Relation.DEFAULT).columns().get(column);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          amount    | 3           | 2.5               | 2.5                | FLOAT64 | FLOAT64
          ids       | [1, 2]      | [16777217, 3]     | 1.6777217E7 3.0    | INT64   | FLOAT64
          ids       | [0.5, 2]    | [16777217, 3]     | 1.6777217E7 3.0    | FLOAT64 | FLOAT64
          place     | [1, 2]      | [48.8583701, 2]   | 48.8583701 2.0     | FLOAT64 | FLOAT64
          place     | [1, 2]      | [0.5, 2]          | 0.5 2.0            | FLOAT32 | FLOAT64
          edge_attr | [1, 2]      | [0.5, 2]          | 0.5 2.0            | FLOAT32 | FLOAT32
          count     | 3           | 4                 | 4.0                | INT64   | FLOAT64
          time      | 3           | 4                 | 4.0                | INT64   | INT64
          card      | 123456789   | 4                 | 4.0                | INT64   | INT64
          """)
  void aNewStoreKeepsALateValue(
      String column,
      String first,
      String late,
      String kept,
      ElementType ofFile,
      ElementType ofStream)
      throws IOException {
    String text = edge(column, first).repeat(120) + edge(column, late);
    assertThat(feed("e.jsonl", text)).endsWith("1>2 " + kept);
    assertThat(typeOf(column).element()).isEqualTo(ofFile);
    FileUtils.deleteDirectory(store().toFile());
    assertThat(feed(stream(text))).endsWith("1>2 " + kept);
    assertThat(typeOf(column).element()).isEqualTo(ofStream);
    assertThat(rejects).isEmpty();
  }

  @Test
  void aStreamsDatesMayGetFractionsOfASecond() {
    String whole = edge("at", "\"1970-01-01T00:00:01Z\"").repeat(120);
    assertThat(feed(stream(whole + edge("at", "\"1970-01-01T00:00:01.25Z\""))))
        .endsWith("1>2 1250000.0");
  }

  @Test
  void thePlansTimesStayWholeNumbers() {
    EventFile events = stream(edge("step", "1"));
    events.timeColumn("step");
    feed(events);
    assertThat(typeOf("step").element()).isEqualTo(ElementType.INT64);
  }

  @ParameterizedTest
  @CsvSource({
    "FLOAT32, 16777216, true",
    "FLOAT32, -16777217, false",
    "FLOAT32, 16777217.0, false",
    "FLOAT32, 1.2345679E8, true",
    "FLOAT32, 1e30, true",
    "FLOAT32, 0.1, true",
    "FLOAT16, 2049, false",
    "FLOAT16, 2049.0, true",
    "BFLOAT16, 257, false",
    "FLOAT64, 9007199254740992, true",
    "FLOAT64, 9007199254740993, false",
    "FLOAT64, 12345678901234567890123, false",
    "INT64, 9007199254740993, true",
    "INT64, 2.5, false"
  })
  void aWholeNumberThatItsColumnWouldChangeIsRejected(ElementType type, String value, boolean taken)
      throws IOException {
    saveEmpty(type);
    feed("e.jsonl", edge("w", value));
    assertThat(feed("e.csv", "src,dst,w\n1,2," + value)).hasSize(taken ? 2 : 0);
    assertThat(rejects).hasSize(taken ? 0 : 2);
  }

  @Test
  void aLongNumberWithAPointIsKeptOrRejected() throws IOException {
    saveEmpty(ElementType.INT64);
    assertThat(feed("e.jsonl", edge("w", "9007199254740993.0"))).isEmpty();
    feed("e.csv", "src,dst,w\n1,2,9007199254740993.0");
    try (LiveGraph live = LiveGraph.read(store());
        Graph graph = live.toGraph(live.latest())) {
      assertThat(graph.edges().column("w").toLongArray()).containsExactly(9007199254740993L);
    }
  }

  private void saveEmpty(ElementType type) {
    try (Graph empty =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of()))
            .edges(new int[0], new int[0])
            .edgeColumn("w", Column.of(ColumnType.of(type), ByteBuffer.allocate(0)))
            .build()) {
      Store.save(empty, store());
    }
  }
}
