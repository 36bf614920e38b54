package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NeptuneImportTest {
  @TempDir Path folder;

  private Dataset flights() {
    return new Dataset(folder.resolve("d"))
        .with(
            "part-1",
            "~id,code:String,runways:Int(single),a\\:b,x:Double(set)[],~label"
                + "|v1,007,2,1,0.5;2,airport|v2, \"Oslo, N\" ,,2,3;4,airport;hub")
        .with("part-2.csv.gz", "~label,~id,ok:Bool|country,c1,true")
        .with(
            "edges.csv",
            "~id,~from,~to,~label,since:Date|e1, v2, v1, route, 1970-01-02T00:01|e2,c1,v2,has,");
  }

  @Test
  void labelsAreNodeTypesAndRelations() {
    assertThat(flights().read())
        .isEqualTo(
            Dataset.values(
                """
                airport = 2
                airport.key = v1 v2
                airport.code = 007 Oslo, N
                airport.runways = 2 -1
                airport.a:b = 1 2
                airport.x = 0.5,2.0 3.0,4.0
                airport.labels = 0 1 of [airport, airport;hub]
                country = 1
                country.key = c1
                country.ok = 1
                country.labels = 0 of [country]
                airport:route:airport = 1>0
                route.since = 86460
                country:has:airport = 0>1
                has.since = -1
                """));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          ~id,~from,~to,~label|e1,a,b,road|e2,b,c,road => road
          "~to","~id","~from"|b,e1,a|c,e2,b => edge
          """)
  void oneEdgeFileHasItsEndsWhereverTheyStand(String lines, String relation) {
    assertThat(new Dataset(folder.resolve("d")).with("e.csv", lines).read("e.csv", files -> files))
        .isEqualTo(
            Dataset.values("node = 3\nnode.key = a b c\nnode:" + relation + ":node = 0>1 1>2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          ~id,~from|e1,v1 => line 1: a header needs one ~id, or one ~from and one ~to
          ~id,~from,~to|e1,v1,v2|e1,v1,v2 => line 3, column 1 (~id): edge "e1" is listed twice
          ~id,~from,~to|e1,v1,v9 => line 2, column 3 (~to): node "v9" is in no node file
          """)
  void badInputNamesItsPlace(String lines, String message) {
    assertThatThrownBy(flights().with("edges.csv", lines)::read)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("edges.csv", message);
  }
}
