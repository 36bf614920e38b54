package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.Alteration;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.Mailbox;
import io.graphflux.live.internal.Request;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.StoreReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "alter",
    description =
        "Add columns, node types, relations or classes to a live graph, also while it is "
            + "being fed.")
final class AlterCommand implements Runnable {
  private static final Pattern TYPE =
      Pattern.compile("([a-z0-9]+)(?:\\[([a-z]+|[0-9]{1,9}(?:,[0-9]{1,9})*)])?");
  private static final String CATEGORY = "category";
  private static final String TIME = "time";

  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store, which becomes live.")
  @Nullable Path store;

  @Option(
      names = "--add-column",
      paramLabel = "TYPE=NAME:DTYPE",
      description =
          "Add a column to a node type or relation. DTYPE is a type such as float32, "
              + "float32[16], int64, bool or text; time (in the graph's unit) or time[ms]; or "
              + "category, which needs --add-class.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--add-node-type",
      paramLabel = "NAME",
      description = "Add an empty node type, whose keys are text.")
  List<String> nodeTypes = new ArrayList<>();

  @Option(
      names = "--add-relation",
      paramLabel = "SOURCE:NAME:DESTINATION",
      description = "Add an empty relation.")
  List<String> relations = new ArrayList<>();

  @Option(
      names = "--add-class",
      paramLabel = "TYPE=COLUMN:CLASS",
      description = "Add a class to a category column, with the next code.")
  List<String> classes = new ArrayList<>();

  @Mixin JsonOption output = new JsonOption();

  /** The three parts of {@code TYPE=NAME:REST}. */
  private record Named(String type, String name, String rest) {
    static Named of(String flag, String text, boolean restHasColons) {
      int equals = text.indexOf('=');
      int colon = restHasColons ? text.indexOf(':', equals) : text.lastIndexOf(':');
      if (equals < 1 || colon < equals + 2 || colon == text.length() - 1) {
        throw new IllegalArgumentException(flag + ", unlike " + Messages.quote(text) + ".");
      }
      return new Named(
          text.substring(0, equals), text.substring(equals + 1, colon), text.substring(colon + 1));
    }
  }

  AlterCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    Path folder = requireNonNull(store);
    List<Alteration> all = new ArrayList<>();
    nodeTypes.forEach(name -> all.add(Alteration.addNodeType(name)));
    relations.forEach(text -> all.add(Alteration.addRelation(Relation.parse(text))));
    List<Named> newClasses =
        classes.stream()
            .map(text -> Named.of("--add-class takes TYPE=COLUMN:CLASS", text, true))
            .toList();
    for (String text : columns) {
      Named column = Named.of("--add-column takes TYPE=NAME:DTYPE", text, false);
      if (column.rest.equalsIgnoreCase(CATEGORY)
          && newClasses.stream()
              .noneMatch(each -> each.type.equals(column.type) && each.name.equals(column.name))) {
        throw new IllegalArgumentException(
            "A category needs its first class. Add --add-class "
                + Messages.printable(column.type + "=" + column.name)
                + ":CLASS.");
      }
      all.add(Alteration.addColumn(column.type, column.name, typeOf(column.rest, folder)));
    }
    newClasses.forEach(each -> all.add(Alteration.addClass(each.type, each.name, each.rest)));
    if (all.isEmpty()) {
      throw new IllegalArgumentException(
          "Say what to add, with --add-column, --add-node-type, --add-relation or --add-class.");
    }
    long commit =
        send(console, folder, Request.toAlter(all.stream().map(Alteration::addition).toList()))
            .commit();
    new Report().count("commit", "Commit", commit).print(console, output.json);
  }

  /** Sends a request to the store's writer, and prints a notice if that made the store live. */
  static Request.Outcome send(Console console, Path store, Request request) {
    boolean wasLive = LiveGraph.isLive(store);
    Request.Outcome outcome = Mailbox.send(store, request);
    if (!wasLive) {
      console.notice(store + " is a live store now. For a fixed one, export it and import that.");
    }
    return outcome;
  }

  private static ColumnType typeOf(String text, Path store) {
    Matcher parts = TYPE.matcher(text.toLowerCase(Locale.ROOT).replace(" ", ""));
    String name = parts.matches() ? parts.group(1) : text;
    String detail = parts.matches() ? parts.group(2) : null;
    if (name.equals(TIME)) {
      return ColumnType.time(detail == null ? unitOf(store) : TimeUnits.parse(detail));
    }
    Map<String, ElementType> known = new LinkedHashMap<>();
    Arrays.stream(ElementType.values()).forEach(type -> known.put(type.toString(), type));
    known.put(CATEGORY, ElementType.INT64);
    known.put(TIME, ElementType.INT64);
    ElementType element = Messages.named(known, name, "DTYPE");
    if (detail != null && !Character.isDigit(detail.charAt(0))) {
      throw new IllegalArgumentException(
          "A shape is numbers, as in float32[16], unlike " + Messages.quote(text) + ".");
    }
    return ColumnType.of(
        element,
        detail == null
            ? new int[0]
            : Arrays.stream(detail.split(",", -1)).mapToInt(Integer::parseInt).toArray());
  }

  private static TimeUnit unitOf(Path store) {
    try (Graph graph = StoreReader.readAny(store, Preload.NO).graph()) {
      return Part.all(graph.info()).stream()
          .flatMap(part -> part.info(graph.info()).columns().values().stream())
          .flatMap(type -> type.timeUnit().stream())
          .findFirst()
          .orElse(TimeUnit.SECONDS);
    }
  }
}
