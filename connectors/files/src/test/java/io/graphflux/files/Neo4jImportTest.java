package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;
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
          movies.csv => :ID,v:int[]|m1,1;2|m2,1;2;3 => line 3, column 2 (v): the list has 3 numbers
          """)
  void badInputNamesItsPlace(String file, String lines, String message) {
    assertThatThrownBy(movies().with(file, lines)::read)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(file, message);
  }
}
