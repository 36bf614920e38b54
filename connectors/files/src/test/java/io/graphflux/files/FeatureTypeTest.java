package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FeatureTypeTest {
  @TempDir Path folder;

  /** Imports a graph through one of the formats that keep a column's type. */
  private Imported through(ExportFormat format, Column x, ElementType type) {
    Path source = folder.resolve("source-" + UUID.randomUUID());
    GraphExport.of(
            Graph.builder().nodeColumn("x", x).edges(new int[] {0}, new int[] {0}).build(), format)
        .to(source);
    return Imported.by(GraphImport.of(source).featureType(type), folder);
  }

  /** IEEE's definition, for a positive value. */
  private static double valueOf(int bits, int fractionBits) {
    int bias = (1 << (14 - fractionBits)) - 1;
    int exponent = bits >> fractionBits;
    int fraction = bits & ((1 << fractionBits) - 1);
    return (exponent == 0 ? fraction : fraction + (1 << fractionBits))
        * Math.pow(2, Math.max(1, exponent) - bias - fractionBits);
  }

  @ParameterizedTest
  @CsvSource({"FLOAT16, 10, 0x7bff", "BFLOAT16, 7, 0x7f7f"})
  void everyValueGoesToTheNearestAndEveryTieToTheEven(
      ElementType type, int fractionBits, int largest) {
    DoubleStream.Builder given = DoubleStream.builder();
    IntStream.Builder expected = IntStream.builder();
    for (int bits = 0; bits < largest; bits++) {
      double tie = (valueOf(bits, fractionBits) + valueOf(bits + 1, fractionBits)) / 2;
      given
          .add(valueOf(bits, fractionBits))
          .add(Math.nextDown(tie))
          .add(-tie)
          .add(Math.nextUp(tie));
      expected.add(bits).add(bits).add(0x8000 | (bits + bits % 2)).add(bits + 1);
    }
    Column x =
        through(ExportFormat.NPY, Column.of(given.build().toArray(), 4), type)
            .nodeColumns()
            .get("x");
    assertThat(x.type()).isEqualTo(ColumnType.of(type, 4));
    ByteBuffer stored = x.buffer();
    assertThat(IntStream.range(0, 4 * largest).map(i -> stored.getChar(2 * i)).toArray())
        .isEqualTo(expected.build().toArray());
  }

  @ParameterizedTest
  @EnumSource(ExportFormat.class)
  void anyFormatKeepsItsShapeAndWhatIsNotFinite(ExportFormat format) {
    float[] values = {Float.NaN, Float.NEGATIVE_INFINITY, 65_519, 1e-9f};
    Column x = through(format, Column.of(values, 2, 2), ElementType.FLOAT16).nodeColumns().get("x");
    assertThat(x.type()).isEqualTo(ColumnType.of(ElementType.FLOAT16, 2, 2));
    assertThat(x.toFloatArray()).containsExactly(Float.NaN, Float.NEGATIVE_INFINITY, 65_504, 0);
  }

  @Test
  void aValueThatWouldBecomeInfiniteIsAnErrorWithItsPlace() throws IOException {
    Path nodes = Files.writeString(folder.resolve("nodes.csv"), "id,a\nann,1\nbob,-65520\n");
    Path edges = Files.writeString(folder.resolve("edges.csv"), "src,dst,w\nann,bob,0.1\n");
    GraphImport files =
        GraphImport.of(Table.nodes(nodes).features("a"), Table.edges(edges).features("w"))
            .undirected(true);
    assertThatThrownBy(() -> files.featureType(ElementType.FLOAT16).into(folder.resolve("store")))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("Column x", "row 1", "\"bob\"", "-65520", "featureType(BFLOAT16");
    assertThat(folder.resolve("store")).doesNotExist();
    assertThat(
            Imported.by(files.featureType(ElementType.BFLOAT16), folder)
                .edgeColumns()
                .get("edge_attr")
                .toFloatArray())
        .containsExactly(205 / 2048f, 205 / 2048f);
    assertThatThrownBy(
            () ->
                through(
                    ExportFormat.NPY,
                    Column.of(new double[] {Double.MAX_VALUE}),
                    ElementType.FLOAT32))
        .hasMessageContainingAll("row 0", "leave out featureType");
  }

  @Test
  void aListIsRoundedToo() {
    Graph pair =
        Graph.builder()
            .nodeColumn("x", Column.of(new double[] {0.1, 2}))
            .edges(new int[] {0}, new int[] {1})
            .edgeColumn("edge_attr", Column.of(new double[] {0.3}))
            .build();
    GraphExport.of(GraphList.of(List.of(pair, pair)), ExportFormat.DGL)
        .to(folder.resolve("list.bin"));
    GraphImport.of(folder.resolve("list.bin"))
        .featureType(ElementType.FLOAT32)
        .into(folder.resolve("list"));
    try (GraphList list = Store.openList(folder.resolve("list"))) {
      assertThat(list.get(1).nodes().column("x").getDouble(0)).isEqualTo((double) 0.1f);
      assertThat(list.get(1).edges().column("edge_attr").getDouble(0)).isEqualTo((double) 0.3f);
    }
  }

  @Test
  void integersStayWithANoticeAndOtherTypesAreRefused() {
    Imported graph = through(ExportFormat.NPY, Column.of(new long[] {70_001}), ElementType.FLOAT16);
    assertThat(graph.nodeColumns().get("x").toLongArray()).containsExactly(70_001);
    assertThat(graph.notices()).anyMatch(line -> line.contains("changes nothing"));
    assertThatThrownBy(() -> GraphImport.of(folder).featureType(ElementType.INT8))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("featureType");
  }
}
