package io.graphflux.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.feed.Feeder;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

class EventFileTest extends FeedsFiles {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "src,dst,w\na,b,1.5\nb,c,2\n",
        "a,b,1.5\r\nb,c,2",
        "a b 1.5\rb   c  2\r",
        "\ufeffsep=;\nSource;Target;w\na;b;1,5\n;;\nb;c;2\n",
        "Payments\n\nw\tto\tfrom\n1.5\tb\ta\n# a note\nw\tto\tfrom\n2\tc\tb\n",
        "\"src\", \"dst\", \"w\"\n\"a\", \"b\", \"1.5\"\n\"b\",\"c\",\"2\"\n",
        "{\"src\":\"a\",\"dst\":\"b\",\"w\":1.5}\n\n"
            + "{\"event\":\"edge\",\"src\":\"b\",\"dst\":\"c\",\"w\":2}"
      })
  void everyDialectGivesTheSameEdges(String text) throws IOException {
    assertThat(feed("events.txt", text)).containsExactly("a>b 1.5", "b>c 2.0");
    assertThat(rejects).isEmpty();
  }

  @Test
  void aBadLineSpoilsOnlyItself() throws IOException {
    List<String> edges =
        feed(
            "events.csv",
            """
            src,dst,w,note
            a,b,1,"two
            lines, ""quoted"" too"
            a,c
            "a,d,2,open
            a,e,many,x
            a,f,3,fine
            ,g,4,x
            a,h,5,x,surplus
            a,i,6,last
            """);
    assertThat(edges)
        .containsExactly("a>b 1.0 two\nlines, \"quoted\" too", "a>f 3.0 fine", "a>i 6.0 last");
    assertThat(rejects)
        .containsExactly(
            "4 a,c", "5 \"a,d,2,open", "6 a,e,many,x", "8 ,g,4,x", "9 a,h,5,x,surplus");
  }

  @Test
  void badJsonIsRejectedLineByLine() throws IOException {
    List<String> bad =
        List.of(
            "{\"src\":1,",
            "[1,2]",
            "{\"src\":1}",
            "{\"event\":\"poke\",\"src\":1,\"dst\":2}",
            "{\"event\":\"node\",\"src\":1,\"dst\":2}",
            "{\"src\":1.5,\"dst\":2}",
            "{\"src\":1,\"dst\":2,\"type\":\"likes\"}",
            "{\"src\":1,\"dst\":2,\"x\":[1,2,3]}");
    feed("first.jsonl", "{\"src\":1,\"dst\":2,\"x\":[1,2]}");
    assertThat(feed("more.jsonl", String.join("\n", bad) + "\n{\"src\":2,\"dst\":3,\"x\":[3,4]}"))
        .containsExactly("1>2 1.0 2.0", "2>3 3.0 4.0");
    assertThat(rejects)
        .isEqualTo(IntStream.range(0, bad.size()).mapToObj(i -> i + 1 + " " + bad.get(i)).toList());
  }

  @Test
  void anEventColumnGivesTheOtherKinds() throws IOException {
    List<String> edges =
        feed(
            "events.csv",
            """
            event,key,src,dst,age,w,where.w,both_ways
            node,a,,,30,,,
            edge,,a,b,,1,,
            ,,a,b,,2,,
            edge,,b,c,,3,,true
            remove,,a,b,,,1,
            update,,c,b,,9,,
            """);
    assertThat(edges).containsExactly("a>b 2.0", "b>c 3.0", "c>b 9.0");
    assertThat(rejects).isEmpty();
  }

  @Test
  void aTableIsReadAsItsImportWas() throws IOException {
    Path old = write("old.csv", "u,v,p,q,day,type\na,b,1,2,02/01/1970,7\n");
    GraphImport.of(Table.edges(old).features("p,q").time("day"))
        .dateFormat("dd/MM/yyyy")
        .into(store());
    Path more = write("more.csv", "u,v,DAY,p,q,type,junk\nb,c,03/01/1970,3,NA,8,x\n");
    assertThat(
            feed(
                GraphImport.of(more)
                    .dateFormat("dd/MM/yyyy")
                    .events()
                    .features("p,q")
                    .skip("junk")))
        .containsExactly("a>b 1.0 2.0 86400.0 7.0", "b>c 3.0 NaN 172800.0 8.0");
  }

  @Test
  void anotherFileUnderTheSameNameIsNotSkipped() throws IOException {
    feed("events.csv", "a,b\nb,c\n");
    Path other = write("events.csv", "a,b\nx,y\ny,z\n");
    assertThatThrownBy(() -> feed(EventFile.of(other)))
        .hasMessageContaining("differs")
        .hasMessageContaining("afterLine(0)");
    assertThat(feed(EventFile.of(other).afterLine(0))).hasSize(5);
    assertThat(feed(EventFile.of(other))).hasSize(5);
    assertThat(feed(EventFile.of(write("events.csv", "p,q\n")).afterLine(0))).hasSize(6);
    assertThat(feed("events.csv", "p,q\nq,r\n")).hasSize(7);
    assertThatThrownBy(() -> feed("events.csv", "p,q\nq,s\n")).hasMessageContaining("up to line 2");
  }

  @Test
  void aHeaderThatDoesNotFitFailsAtOnce() throws IOException {
    feed("events.csv", "src,dst,w\na,b,1\n");
    assertThatThrownBy(() -> feed("other.csv", "src,dst,weight\na,b,1\n"))
        .hasMessageContaining("\"weight\"")
        .hasMessageContaining("skip(\"3\")");
    assertThat(rejects).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "src,dst,w\n", "src,dst,w\na,b,\n", "type,src,dst\nlikes,a,b\n"})
  void noStoreIsMadeFromEventsThatDoNotShowTheGraph(String text) {
    assertThatThrownBy(() -> feed("events.csv", text)).hasMessageContaining("graphflux import");
    assertThat(store()).doesNotExist();
  }

  @Test
  void aLineOfAStreamCountsAsSoonAsItEnds() throws IOException {
    feed("events.csv", "a,b\n");
    try (LiveGraph live = LiveGraph.open(store());
        PipedOutputStream out = new PipedOutputStream()) {
      Flux<Event> events =
          EventFile.of(Path.of("pipe")).from(new PipedInputStream(out)).events(live);
      Disposable feed = Feeder.of(live).record(events).subscribe();
      long edges = 1;
      for (String piece : List.of("src,dst\r\nb,c\r", "\nc,d\r\n\r\nd,", "e\n")) {
        out.write(piece.getBytes(UTF_8));
        out.flush();
        long expected = ++edges;
        await().until(() -> live.info().edgeCount() == expected);
      }
      feed.dispose();
    }
  }

  @Test
  void aNewStoreHasItsColumnsInTheOrderOfTheHeader() throws IOException {
    feed("first.csv", "src,dst,price,count\na,b,,1\nb,c,2.5,2\n");
    assertThat(feed("second.csv", "c,d,7,3\n")).endsWith("c>d 7.0 3.0");
    try (LiveGraph live = LiveGraph.read(store());
        Graph graph = live.toGraph(live.latest())) {
      assertThat(graph.edges().column("count").toLongArray()).containsExactly(1, 2, 3);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "// exported today",
        "\"dst\": \"cut\", \"w\": 1}",
        "{\"src\": \"a\", \"dst\": \"b\", \"e_id\": 3}"
      })
  void aBadFirstLineOfJsonSpoilsOnlyItself(String bad) throws IOException {
    assertThat(feed("e.jsonl", bad + "\n{\"src\": \"a\", \"dst\": \"b\", \"w\": 2}\n"))
        .containsExactly("a>b 2.0");
    assertThat(rejects).containsExactly("1 " + bad);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1970-01-01T01:01:00+0100", "1970-01-01 00:01:00 UTC", "1970/1/1 00:01"})
  void jsonTakesTheDatesThatATableDoes(String date) throws IOException {
    assertThat(feed("e.jsonl", "{\"src\": \"a\", \"dst\": \"b\", \"time\": \"" + date + "\"}\n"))
        .containsExactly("a>b 60.0");
  }

  @Test
  void aListOfQuotedNumbersIsAVector() throws IOException {
    assertThat(feed("e.jsonl", "{\"src\": \"a\", \"dst\": \"b\", \"w\": [\"0.5\", \"1\"]}\n"))
        .containsExactly("a>b 0.5 1.0");
  }

  @Test
  void aStrayByteStopsATableBeforeAnyEventIsTaken() throws IOException {
    feed("first.csv", "src,dst\na,b\n");
    Path file = write("more.csv", "src,dst\nzoë,a\n");
    Files.write(file, new byte[] {'b', ',', (byte) 0xeb, '\n'}, StandardOpenOption.APPEND);
    assertThatThrownBy(() -> feed(EventFile.of(file)))
        .hasMessageContainingAll("line 3", "encoding");
    assertThatThrownBy(() -> GraphImport.of(file).into(folder.resolve("other")))
        .hasMessageContainingAll("line 3", "encoding");
    assertThat(feed("first.csv", "src,dst\na,b\n")).containsExactly("a>b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void linesThatAreArraysAreGroups(boolean isStream) throws IOException {
    String text =
        """
        [ {"key": "a", "age": 3}, {"src": "a", "dst": "b", "w": 1.5, "junk": 1}]
        [{"src": "a", "dst": "c", "w": 2}, {"event": "remove", "src": "x", "dst": "y"}]
        [{"src": "b", "dst": "d", "w": 3}, {"src": "b", "dst": "e", "w": 4}]
        {"event": "delete", "key": "d"}
        """;
    EventFile file = isStream ? stream(text) : EventFile.of(write("e.jsonl", text));
    assertThat(feed(file.skip("junk"))).containsExactly("a>b 1.5", "b>e 4.0");
    assertThat(rejects).singleElement().asString().startsWith("2 [");
  }

  @Test
  void aTableCanDeleteANode() throws IOException {
    assertThat(feed("e.csv", "event,key,src,dst\n,,a,b\n,,b,c\ndelete,a,,\n"))
        .containsExactly("b>c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[\n%s,\n%s\n]", "[%s,\n%s]", "[ %s\n, %s\n]"})
  void aListOverSeveralLinesIsRefused(String layout) {
    assertThatThrownBy(() -> feed("e.json", layout.replace("%s", "{\"src\":1,\"dst\":2}")))
        .hasMessageContaining("jq -c");
  }
}
