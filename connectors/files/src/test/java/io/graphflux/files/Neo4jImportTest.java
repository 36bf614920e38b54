package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Neo4jImportTest {
  @TempDir Path folder;

  private Dataset movies() {
    return new Dataset(folder.resolve("d"))
        .with("actors.csv", "personId:ID,name,:LABEL|k,007,Actor|c,\"Moss, C\",Actor")
        .with(
            "movies.csv",
            "movieId:ID,year:int,note:IGNORE,:LABEL|m1,1999,x,Movie|m2,2003,y,Movie;Sequel")
        .with(
            "roles.csv", ":START_ID,:END_ID,:TYPE|c,m2,ACTED_IN|k,c,KNOWS|k,m1,MADE|k,m2,ACTED_IN");
  }

  @Test
  void firstLabelsAreNodeTypesInTheGlobalIdSpace() {
    assertThat(movies().read())
        .isEqualTo(
            Dataset.values(
                """
                Actor = 2
                Actor.key = k c
                Actor.name = 007 Moss, C
                Actor.labels = 0 0 of [Actor]
                Movie = 2
                Movie.key = m1 m2
                Movie.year = 1999 2003
                Movie.labels = 0 1 of [Movie, Movie;Sequel]
                Actor:ACTED_IN:Movie = 1>1 0>1
                Actor:MADE:Movie = 0>0
                Actor:KNOWS:Actor = 0>1
                """));
  }

  @Test
  void idSpacesAreNodeTypesAndHeadersMayBeFilesOfTheirOwn() {
    Dataset files =
        new Dataset(folder.resolve("d"))
            .with("users_header.csv", ":ID(User),x:float[],ok:boolean")
            .with("users-part1.csv", "1,0.5;2,true")
            .with("users-part2.csv.gz", "2,3;4,false")
            .with("items.csv", "id:ID(Item){label:Item}\ttags:string[]|1\ta;b")
            .with("header-rates.csv", ":START_ID(User),stars:double,:END_ID(Item)")
            .with("rates.csv", "2,4.5,1")
            .with("notes.csv", "a,b");
    assertThat(files.read())
        .isEqualTo(
            Dataset.values(
                """
                User = 2
                User.key = 1 2
                User.x = 0.5,2.0 3.0,4.0
                User.ok = 1 0
                Item = 1
                Item.key = 1
                Item.tags = a;b
                User:rates:Item = 1>0
                rates.stars = 4.5
                """));
    assertThat(files.notices()).anyMatch(line -> line.contains("notes.csv is not read"));
  }

  @Test
  void oneRelationshipFileMakesItsOwnNodes() {
    assertThat(movies().read("roles.csv", files -> files))
        .containsEntry("node.key", "c m2 k m1")
        .containsEntry("node:ACTED_IN:node", "0>1 2>1");
  }

  @Test
  void anEdgeTableWithColonsInItsHeaderIsStillATable() {
    assertThat(movies().with("e.csv", "src:id,dst:id|1,2").read("e.csv", files -> files))
        .containsEntry("node:edge:node", "0>1");
  }

  @Test
  void anEdgeToAnUnknownNodeIsDroppedOnlyWhenAsked() {
    Dataset files = movies().with("roles.csv", ":START_ID,:END_ID,:TYPE|k,zz,MADE|k,m1,MADE");
    assertThatThrownBy(files::read)
        .hasMessageContaining(
            "roles.csv, line 2, column 2 (:END_ID): node \"zz\" is in no node file");
    assertThat(files.read("", options -> options.missingNodes(MissingNodes.DROP)))
        .containsEntry("Actor:MADE:Movie", "0>0");
    assertThat(files.notices()).anyMatch(line -> line.contains("dropped 1 edges"));
  }

  @Test
  void aTypeAfterAnEdgesEndHasNoMeaning() {
    Dataset files = movies().with("roles.csv", ":START_ID:int,:END_ID:int|k,m2");
    assertThat(files.read()).containsEntry("Actor:roles:Movie", "0>1");
    assertThat(files.read("roles.csv", options -> options)).containsEntry("node:roles:node", "0>1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          datetime{timezone:Europe/Stockholm} => 2018-05-10T10:30 => 2018-05-10T08:30:00Z
          datetime{timezone: 'Europe/Stockholm'} => 2018-01-10T10:30 => 2018-01-10T09:30:00Z
          datetime{timezone:+02:00} => 2018-05-10T10:30Z => 2018-05-10T10:30:00Z
          datetime{timezone:+02:00} => 2018-05-10T10:30[America/New_York] => 2018-05-10T14:30:00Z
          datetime => 2018-10-28T02:30+01:00[Europe/Berlin] => 2018-10-28T01:30:00Z
          datetime => 20150721T214032-0130 => 2015-07-21T23:10:32Z
          localdatetime => 2015202T21 => 2015-07-21T21:00:00Z
          date => 20150721 => 2015-07-21T00:00:00Z
          date => 2015-W30-2 => 2015-07-21T00:00:00Z
          date => 2015-Q3-21 => 2015-07-21T00:00:00Z
          date => 201507 => 2015-07-01T00:00:00Z
          date => 2015 => 2015-01-01T00:00:00Z
          """)
  void timesAreReadAsCypherWritesThem(String type, String cell, Instant moment) {
    assertThat(
            new Dataset(folder.resolve("d")).with("n.csv", ":ID,t:" + type + "|a," + cell).read())
        .containsEntry("node.t", Long.toString(moment.getEpochSecond()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          v:int|a,16777217 => v:float|b,0.5 => 1.6777217E7 0.5
          v:long|a,9007199254740993 => v:byte|b,1 => 9007199254740993 1
          v:int|a,1 => v|b,007 => 1 007
          "v:vector{coordinateType:int,dimensions:2}"|a,16777217;2 => w|b,x => 16777217,2 -1,-1
          """)
  void aPropertyGetsATypeThatHoldsItsValuesInAllFiles(String first, String second, String values) {
    Dataset files =
        new Dataset(folder.resolve("d"))
            .with("a.csv", ":ID," + first)
            .with("b.csv", ":ID," + second);
    assertThat(files.read()).containsEntry("node.v", values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          roles.csv => :START_ID,:TYPE|k,A => line 1: a header needs one :ID, or one :START_ID and one :END_ID
          roles.csv => :START_ID,:END_ID,:TYPE|k,c, => line 2, column 3 (:TYPE): the relationship has no type
          actors.csv => :ID,age:years|k,1 => line 1, column 2: "years" is not a type
          movies.csv => :ID,year:int|m1,soon|m2,1 => line 2, column 2 (year): "soon" is not int32
          movies.csv => :ID,:LABEL|k,Movie => line 2, column 1 (:ID): node "k" is also a "Actor"
          movies.csv => :ID,:LABEL|m1,a:b => line 2, column 2 (labels): "a:b" would be a node type
          movies.csv => :ID,t:datetime{timezone:Mars}|m1,2015 => line 1, column 2: "Mars" is not a time zone
          movies.csv => :ID,t:datetime{timezone:+02}|m1,2015/07/21|m2, => line 2, column 2 (t): "2015/07/21" is not a valid date
          movies.csv => :ID,t:date|m1,20150231|m2, => line 2, column 2 (t): "20150231" is not a valid date
          movies.csv => :ID,v:vector|m1,1 => line 1, column 2: a vector has 1 to 4096 numbers
          movies.csv => :ID,v:int[]|m1,1;2|m2,1;2;3 => line 3, column 2 (v): the list has 3 numbers
          """)
  void badInputNamesItsPlace(String file, String lines, String message) {
    assertThatThrownBy(movies().with(file, lines)::read)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(file, message);
  }
}
