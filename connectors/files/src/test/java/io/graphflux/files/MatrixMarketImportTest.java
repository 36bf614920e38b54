package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatrixMarketImportTest {
  @TempDir Path folder;

  private Map<String, String> read(String name, String text) {
    return new Dataset(folder.resolve("in"))
        .with(name, "%%MatrixMarket matrix " + text)
        .read(name, files -> files);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      nullValues = "none",
      textBlock =
          """
          coordinate real general|% a "note||3 3 2|1  2 0.5| 2 2 -1e1 => 0>1 1>1 => 0.5 -10.0
          coordinate pattern symmetric|3 3 2|2 1|3 3 => 1>0 2>2 0>1 => none
          Coordinate Integer Skew-Symmetric|3 3 1|3 1 7 => 2>0 0>2 => 7 -7
          coordinate integer skew-symmetric|3 3 2|1 1 0|2 1 2 => 0>0 1>0 0>1 => 0 2 -2
          array integer general|3 3|0|1|0|0|0|0|2|0|3 => 1>0 0>2 2>2 => 1 2 3
          array integer symmetric|3 3|1|0|2|3|0|0 => 0>0 2>0 1>1 0>2 => 1 2 3 2
          array integer skew-symmetric|3 3|1|0|2 => 1>0 2>1 0>1 1>2 => 1 2 -1 -2
          """)
  void entriesBecomeEdgesAmongTheDeclaredNodes(
      String text, String edges, @Nullable String weights) {
    for (String name : List.of("m.mtx", "m.mtx.gz", "m.txt")) {
      Map<String, String> graph = read(name, text);
      assertThat(graph).containsEntry("node", "3").containsEntry("node:edge:node", edges);
      assertThat(graph.get("edge.weight")).isEqualTo(weights);
    }
  }

  @Test
  void aRectangularMatrixIsBipartite() {
    assertThat(read("m.mtx", "coordinate pattern general|2 4 1|2 3"))
        .isEqualTo(Map.of("row", "2", "column", "4", "row:edge:column", "1>2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          coordinate real => line 1: it is not a banner
          coordinate complex general|1 1 0 => line 1, column 4: "complex" matrices are not read
          array pattern general|1 1 => line 1: an array has values
          coordinate real general => ends before the matrix's size
          coordinate real general|2 2 1|0 1 1 => line 3, column 1: "0" is not a row from 1 to 2
          coordinate real general|2 2 1|1 1 => line 3: it has 2 values, and needs 3
          coordinate integer general|2 2 1|1 1 0.5 => line 3, column 3: "0.5" is not a whole number
          coordinate real general|2 2 99999999999|1 1 1 => for 99,999,999,999 declared entries
          coordinate pattern general|2 2 1|1 1|2 2 => line 4: it is past the 1 declared entries
          coordinate real general|2000000000 2000000000 0 => declares 2,000,000,000 nodes
          array real general|2000000000 2000000000|1 => has 1 lines of data
          coordinate real symmetric|2 3 0 => line 2: a symmetric matrix is square
          coordinate pattern symmetric|2 2 2|2 1|1 2 => line 4: a symmetric matrix lists one triangle
          coordinate real skew-symmetric|2 2 1|1 1 1 => line 3: a skew-symmetric matrix has only zeros on its diagonal
          """)
  void badInputNamesItsPlace(String text, String message) {
    assertThatThrownBy(() -> read("m.mtx", text))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("m.mtx", message);
  }
}
