package io.graphflux.files;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.archive.ForeignFiles;
import io.graphflux.files.internal.events.EventFormat;
import io.graphflux.files.internal.events.EventOptions;
import io.graphflux.files.internal.events.FedFile;
import io.graphflux.files.internal.events.GraphColumns;
import io.graphflux.files.internal.events.NewStore;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.event.EventData;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Events in CSV or JSON Lines. A plain edge table is such a file. {@link GraphImport#events} gives
 * the options for text.
 *
 * <p>Each method that sets an option changes this object and returns it. It holds nothing open:
 * each subscription opens the file, and closes it on completion, error or cancel.
 */
public final class EventFile {
  private static final int CHUNK = 1024;
  private static final int CHUNKS_AHEAD = 32;
  private static final int CHECKED_KEYS = 100_000;

  private final Path file;
  private final EventOptions options;
  private @Nullable TextLines stream;
  private @Nullable Long afterLine;

  EventFile(Path file, ImportOptions text) {
    this.file = file;
    options = new EventOptions(text);
  }

  public static EventFile of(Path file) {
    return GraphImport.of(file).events();
  }

  /**
   * Reads a stream, of which the path is then only the name. Each line counts as soon as it ends,
   * and none is skipped for having been fed before. The caller closes the stream.
   */
  public EventFile from(InputStream in) {
    stream = TextLines.of(file, in, options.text.encoding);
    return this;
  }

  /** The node type or relation of events that name none. */
  public EventFile type(String name) {
    options.type = name;
    return this;
  }

  /** Columns of a table that make one vector, as for {@link Table#features}. */
  public EventFile features(String columns) {
    options.features = columns;
    return this;
  }

  /** Columns to leave out, as for {@link Table#skip}. */
  public EventFile skip(String columns) {
    options.skipped = columns;
    return this;
  }

  /** The feeder's labels, which a header may name beside the graph's columns. */
  public EventFile labels(Map<String, ColumnType> columns) {
    options.labels = new LinkedHashMap<>(columns);
    return this;
  }

  /** Starts after this line, whatever the log says; 0 reads the whole file. */
  public EventFile afterLine(long line) {
    if (line < 0) {
      throw new SettingException(Setting.AFTER_LINE + " cannot be negative.");
    }
    afterLine = line;
    return this;
  }

  /**
   * Makes an empty store with one node type, one relation, and the columns of the first events, in
   * types that fit the whole file. Of a stream, they leave room for the fractions of later lines.
   *
   * @throws GraphFluxException if those do not show what the graph is
   */
  public void createStore(Path store) {
    new NewStore(store, options, stream != null)
        .create(stream == null ? this::open : stream.peek());
  }

  /** The column of a plan's times, which a new store keeps as whole numbers. */
  @Internal
  public void timeColumn(String name) {
    options.timeColumn = name;
  }

  /** Refuses a file that cannot be read, or whose header does not fit, and takes no event. */
  @Internal
  public void check(GraphInfo graph) {
    try (TextLines lines = open()) {
      EventFormat.of(lines, options, GraphColumns.of(graph, options)).check();
    }
  }

  /**
   * The events that the graph's log does not have yet, read on a thread of their own. A line that
   * is no event is passed on for the feeder to reject. The flux fails at once if the header does
   * not fit the graph, if a line that was fed has changed, or if it cannot be told whether this is
   * a file that was fed.
   */
  public Flux<Event> events(LiveGraph graph) {
    return events(graph, Mono.never());
  }

  /**
   * As {@link #events(LiveGraph)}, but at the first signal of {@code stop} it ends with what has
   * been read.
   */
  public Flux<Event> events(LiveGraph graph, Publisher<?> stop) {
    return Flux.<List<Event>, Reading>generate(
            () -> new Reading(graph),
            (reading, sink) -> {
              List<Event> chunk = reading.nextChunk();
              if (chunk.isEmpty()) {
                sink.complete();
              } else {
                sink.next(chunk);
              }
              return reading;
            },
            reading -> reading.lines.close())
        .subscribeOn(Schedulers.boundedElastic())
        .takeUntilOther(stop)
        .flatMapIterable(Function.identity(), CHUNKS_AHEAD);
  }

  private TextLines open() {
    if (stream != null) {
      return stream;
    }
    ForeignFiles.refuse(file);
    return TextLines.of(file, options.text.encoding);
  }

  private final class Reading {
    private final LiveGraph graph;
    private final @Nullable FedFile fed;
    private final String source;
    private final long after;
    private final TextLines lines;
    private final EventFormat format;
    private final CategoryNames keys = new CategoryNames();
    private int keysToCheck = CHECKED_KEYS;
    private long lastEventLine;

    Reading(LiveGraph graph) {
      this.graph = graph;
      GraphColumns columns = GraphColumns.of(graph.info(), options);
      if (stream == null) {
        ForeignFiles.refuse(file);
        fed = new FedFile(file, options.text.encoding, graph, afterLine);
        source = fed.source();
        after = fed.after();
        if (afterLine == null && after > 0) {
          options.text.notices.accept(fed.describe());
        }
        fed.showLag(graph, Long.MAX_VALUE);
        lines = fed.open();
      } else {
        fed = null;
        source = file.toString();
        after = Objects.requireNonNullElse(afterLine, 0L);
        lines = stream;
      }
      try {
        format = EventFormat.of(lines, options, columns);
        format.check();
      } catch (RuntimeException e) {
        lines.close();
        throw e;
      }
      format.describe().forEach(options.text.notices);
    }

    /** Keys are taken as written, so the first two that are alike get a notice. */
    private void checkKey(@Nullable String key) {
      if (keysToCheck > 0 && key != null) {
        keysToCheck--;
        Optional<String> other = keys.add(key);
        if (other.isPresent()) {
          keysToCheck = 0;
          options.text.notices.accept(
              lines.place()
                  + ": the keys "
                  + CategoryNames.differ(other.get(), key)
                  + ", and are two nodes.");
        }
      }
    }

    /** Waits only while it has no event. Empty at the end. */
    List<Event> nextChunk() {
      List<Event> chunk = new ArrayList<>();
      while (chunk.size() < CHUNK && (chunk.isEmpty() || lines.isReady()) && lines.advance()) {
        // A row may take several lines, so those before the offset are read too.
        long line = lines.number();
        EventData event = format.read(source);
        if (event != null && line > after) {
          chunk.add(new Event(event));
          lastEventLine = line;
          if (keysToCheck > 0 && event.kind() != EventData.Kind.MALFORMED) {
            for (EventData single : event.singles()) {
              checkKey(single.key());
              checkKey(single.destination());
            }
          }
        } else if (event != null && fed != null) {
          fed.checkFed(line, lines.number());
        }
      }
      if (chunk.isEmpty() && fed != null) {
        // Blank lines at the end are never committed.
        fed.showLag(graph, lastEventLine);
      }
      return chunk;
    }
  }
}
