package io.graphflux.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.feed.Feeder;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class EachEventOnceTest extends FeedsFiles {
  private static final String ADD = "{\"src\":\"a\",\"dst\":\"b\"}\n";
  private static final String REMOVE = "{\"event\":\"remove\",\"src\":\"a\",\"dst\":\"b\"}\n";
  private static final String OTHER = "{\"src\":\"c\",\"dst\":\"d\"}\n";

  private EventFile zipped(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(text.getBytes(UTF_8));
    }
    return EventFile.of(file);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16"})
  void aLineThatWasFedHalfWrittenIsNamed(String encoding) throws IOException {
    Path file = folder.resolve("e.csv");
    String start = "src,dst,amount\nann,bob,1.5\nann,cy,12";
    feed(EventFile.of(Files.writeString(file, start, Charset.forName(encoding))));
    Files.writeString(file, start + "345.5\nbob,cy,2\n", Charset.forName(encoding));
    assertThatThrownBy(() -> feed(EventFile.of(file)))
        .hasMessageContainingAll("line 3", "\"ann,cy,12\"", "\"ann,cy,12345.5\"", "afterLine(2)");
    feed("undo.csv", "event,src,dst\nremove,ann,cy\n");
    assertThat(feed(EventFile.of(file).afterLine(2)))
        .containsExactly("ann>bob 1.5", "ann>cy 12345.5", "bob>cy 2.0");
    assertThat(feed(EventFile.of(file))).hasSize(3);
  }

  @Test
  void soIsTheLastLineOfARowOfSeveral() throws IOException {
    String start = "src,dst,note,amount\na,b,\"two\nlines\",12";
    feed("e.csv", start);
    assertThatThrownBy(() -> feed("e.csv", start + "3\n"))
        .hasMessageContainingAll("line 3", "afterLine(1)");
  }

  @Test
  void aFileGoesOnAfterALastLineThatOnlyGainedItsBreak() throws IOException {
    feed("e.csv", "a,b\nb,c");
    assertThat(feed("e.csv", "a,b\nb,c\r\nc,d\n# a no")).hasSize(3);
    assertThat(feed("e.csv", "a,b\nb,c\r\nc,d\n# a note\nd,e")).hasSize(4);
  }

  @Test
  void whatIsWrittenDuringAFeedIsLeftForTheNext() throws IOException {
    Path file = write("e.csv", "src,dst,w\n" + "a,b,1\n".repeat(100_000));
    feedWhile(file, () -> Files.writeString(file, "a,c,12", StandardOpenOption.APPEND));
    Files.writeString(file, "345\n", StandardOpenOption.APPEND);
    assertThat(feed(EventFile.of(file))).hasSize(100_001).endsWith("a>c 12345.0");
  }

  @Test
  void aFileThatIsCutDuringItsFeedFailsIt() throws IOException {
    Path file = write("e.csv", "src,dst,w\n" + "a,b,1\n".repeat(100_000));
    assertThatThrownBy(() -> feedWhile(file, () -> write("e.csv", "")))
        .hasMessageContaining("cut or rewritten");
  }

  /** Changes the file once its first event has been read. */
  private void feedWhile(Path file, Callable<Path> change) throws IOException {
    EventFile.of(write("types.csv", "src,dst,w\na,b,1\n")).createStore(store());
    try (LiveGraph live = LiveGraph.open(store())) {
      Flux<Event> events =
          EventFile.of(file)
              .events(live)
              .switchOnFirst((first, all) -> Mono.fromCallable(change).thenMany(all));
      Feeder.of(live).record(events).block();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", OTHER})
  void aNewFileThatStartsLikeAnOldOneIsAskedAbout(String more) throws IOException {
    feed("monday.jsonl", ADD);
    feed("tuesday.jsonl", REMOVE);
    Path wednesday = write("wednesday.jsonl", ADD + more);
    assertThatThrownBy(() -> feed(EventFile.of(wednesday)))
        .hasMessageContainingAll("monday.jsonl", "afterLine(0)", "afterLine(1)");
    List<String> edges = feed(EventFile.of(wednesday).afterLine(0));
    assertThat(edges).startsWith("a>b").hasSize(more.isEmpty() ? 1 : 2);
    for (String day : List.of("monday", "tuesday", "wednesday")) {
      assertThat(feed(EventFile.of(folder.resolve(day + ".jsonl")))).isEqualTo(edges);
    }
  }

  @Test
  void soIsOneThatTakesTheSamePathEachDay() throws IOException {
    feed("e.jsonl", ADD);
    feed(EventFile.of(write("e.jsonl", REMOVE)).afterLine(0));
    assertThatThrownBy(() -> feed("e.jsonl", ADD)).hasMessageContaining("differs");
  }

  @Test
  void aFileThatHasMovedAndGrownGoesOnWhenTold() throws IOException {
    feed("e.jsonl", ADD);
    assertThatThrownBy(() -> feed("moved.jsonl", ADD + OTHER)).hasMessageContaining("afterLine(1)");
    assertThat(feed(EventFile.of(folder.resolve("moved.jsonl")).afterLine(1))).hasSize(2);
    assertThat(feed("moved.jsonl", ADD + OTHER + ADD)).hasSize(3);
  }

  @Test
  void zippingOrUnzippingAFileDoesNotMakeItNew() throws IOException {
    feed("e.jsonl", ADD);
    assertThat(feed(zipped("copy.gz", ADD))).hasSize(1);
    feed(zipped("other.jsonl.gz", OTHER));
    assertThat(feed(zipped("e.jsonl.gz", ADD))).hasSize(2);
    assertThat(feed(zipped("e.jsonl.gz", ADD + ADD))).hasSize(3);
    assertThat(feed("other.jsonl", OTHER)).hasSize(3);
  }

  /** The first release fed this store plain.csv, and then zipped.csv.gz, which lie beside it. */
  @Test
  void filesThatTheFirstReleaseFedAreKnownAgain() throws Exception {
    Path released = Path.of(getClass().getResource("/fed/v3").toURI());
    FileUtils.copyDirectory(released.toFile(), folder.toFile());
    Path zipped = folder.resolve("zipped.csv.gz");
    assertThat(feed(EventFile.of(zipped))).containsExactly("a>b", "b>c", "c>d");
    assertThatThrownBy(() -> feed(EventFile.of(folder.resolve("plain.csv"))))
        .hasMessageContainingAll("plain.csv, which was fed up to line 3");
    zipped("more.gz", "d,e\n");
    Files.write(zipped, Files.readAllBytes(folder.resolve("more.gz")), StandardOpenOption.APPEND);
    assertThatThrownBy(() -> feed(EventFile.of(zipped)))
        .hasMessageContainingAll("zipped.csv.gz, which was fed up to line 2");
  }
}
