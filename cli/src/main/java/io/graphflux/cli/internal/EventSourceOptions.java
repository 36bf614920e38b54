package io.graphflux.cli.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.feed.Reject;
import io.graphflux.files.EventFile;
import io.graphflux.files.GraphImport;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.kafka.KafkaEvents;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The arguments of {@code feed} that say where its events come from, and how to read them. */
final class EventSourceOptions {
  private static final Path STANDARD_INPUT = Path.of("stdin");

  @Parameters(
      index = "0",
      paramLabel = "STORE",
      description = "The store, which is created if it does not exist.")
  @Nullable Path store;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "Events as CSV or JSON Lines, or - for standard input.")
  @Nullable Path file;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The node type or relation of events that name none.")
  @Nullable String type;

  @Option(names = "--undirected", description = "Apply each edge event to the reverse edge too.")
  boolean undirected;

  @Option(
      names = "--features",
      paramLabel = "COLUMNS",
      description = "Columns to join into the feature vector.")
  @Nullable String features;

  @Option(names = "--skip", paramLabel = "COLUMNS", description = "Columns to ignore.")
  @Nullable String skipped;

  @Option(
      names = "--after-line",
      paramLabel = "N",
      description = "Start after this line (default: the last line that was fed).")
  @Nullable Long afterLine;

  @ArgGroup(validate = false, order = 6, heading = "%nText files:%n")
  TextOptions text = new TextOptions();

  @ArgGroup(validate = false, order = 7, heading = "%nKafka:%n")
  KafkaOptions kafka = new KafkaOptions();

  /**
   * A file or a topic.
   *
   * @param creator makes a store for its events
   * @param checker refuses a graph that its events cannot fit
   * @param reader gives the events that a graph lacks, until a signal to stop
   */
  record Source(
      Consumer<Path> creator,
      Consumer<GraphInfo> checker,
      BiFunction<LiveGraph, Mono<?>, Flux<Event>> reader,
      Function<Reject, String> place) {}

  Source open(Console console, Map<String, ColumnType> labels, Optional<String> timeColumn) {
    if ((file != null) == kafka.isGiven()) {
      throw new IllegalArgumentException(
          "Give either a FILE, - for standard input, or --kafka TOPIC.");
    }
    return file == null ? topic() : file(file, console, labels, timeColumn);
  }

  boolean reads(Path other) {
    try {
      return file != null
          && Files.exists(file)
          && Files.exists(other)
          && Files.isSameFile(file, other);
    } catch (IOException e) {
      throw Messages.cannot("read", other, e);
    }
  }

  private Source file(
      Path given, Console console, Map<String, ColumnType> labels, Optional<String> timeColumn) {
    boolean isInput = given.toString().equals("-");
    Path name = isInput ? STANDARD_INPUT : given;
    EventFile events =
        text.applyTo(GraphImport.of(name))
            .undirected(undirected)
            .notices(console::notice)
            .events()
            .labels(labels);
    Optional.ofNullable(type).ifPresent(events::type);
    Optional.ofNullable(features).ifPresent(events::features);
    Optional.ofNullable(skipped).ifPresent(events::skip);
    Optional.ofNullable(afterLine).ifPresent(events::afterLine);
    timeColumn.ifPresent(events::timeColumn);
    if (isInput) {
      events.from(System.in);
    } else if (Files.exists(given) && !Files.isRegularFile(given)) {
      throw new GraphFluxException(
          given
              + " is a folder or a pipe. Name one file, or send the events to standard input with"
              + " -.");
    }
    return new Source(
        events::createStore,
        events::check,
        events::events,
        reject -> name + ", line " + reject.offset());
  }

  private Source topic() {
    if (text.isGiven() || features != null || skipped != null || afterLine != null) {
      throw new IllegalArgumentException(
          "Flags for text, --features, --skip and --after-line describe a file, not a Kafka"
              + " topic.");
    }
    KafkaEvents events = kafka.events().undirected(undirected);
    Optional.ofNullable(type).ifPresent(events::type);
    return new Source(
        store -> {
          throw new GraphFluxException(
              "There is no store "
                  + store
                  + ". Make it first, from a file of a few typical events: graphflux feed "
                  + store
                  + " FILE");
        },
        graph -> {},
        events::events,
        reject -> reject.source().replaceFirst("#.*", "") + ", offset " + reject.offset());
  }
}
