package io.graphflux.files.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.files.DuplicateNodes;
import io.graphflux.files.MissingNodes;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Splits;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.files.internal.cell.KeyNames;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Texts;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The nodes of one type, from its tables and from the edges that name it. */
final class NodeCollector {

  private static final Pattern WHOLE_FLOAT = Pattern.compile("-?[0-9]+\\.0");

  private final String type;
  private final ImportJob job;
  private final KeyDictionary keys = new KeyDictionary();
  private final List<Path> files = new ArrayList<>();
  private final ColumnSet columns = new ColumnSet();
  private final Map<String, IntList> splits = new LinkedHashMap<>();

  /** For each column, the nodes of its rows, table by table. */
  private final Map<String, List<IntList>> rowNodes = new HashMap<>();

  private TableSpec.@Nullable Keys keyKind;
  private int listed;

  NodeCollector(String type, ImportJob job) {
    this.type = type;
    this.job = job;
  }

  KeyDictionary keys() {
    return keys;
  }

  void read(TableSpec spec, TableSource table) {
    ColumnBindings free = new ColumnBindings(spec, table, job);
    int key = free.take(keyColumn(spec, table, job::notice));
    int split = spec.splitColumn == null ? -1 : free.take(Setting.SPLIT_COLUMN, spec.splitColumn);
    spec.foreignKeys.keySet().forEach(column -> free.take(Setting.FOREIGN_KEY, column));
    List<Binding> bindings = columns.join(table.path(), free.bindTheRest());
    BitSet filled = new BitSet();
    bindings.forEach(binding -> nodesOf(binding.name()).forEach(filled::set));
    IntList nodes = new IntList();
    bindings.forEach(
        binding -> rowNodes.computeIfAbsent(binding.name(), name -> new ArrayList<>()).add(nodes));
    long duplicates = 0;
    for (BooleanSupplier next = table.scan(job); next.getAsBoolean(); ) {
      int node = keys.add(keyAt(table, key));
      if (filled.get(node)) {
        if (job.options().duplicateNodes == DuplicateNodes.ERROR) {
          throw table.error(
              key,
              "node "
                  + Messages.quote(table.cell(key))
                  + " is listed twice. Keep one row for it, or pass "
                  + Setting.DUPLICATE_NODES.to("first"));
        }
        duplicates++;
        continue;
      }
      filled.set(node);
      nodes.add(node);
      bindings.forEach(binding -> binding.reader().read(table, binding.columns()));
      if (split >= 0) {
        addToSplit(table, split, node);
      }
    }
    if (duplicates > 0) {
      job.notice(
          table.path()
              + ": dropped "
              + Messages.count(duplicates)
              + " rows of nodes that were listed before.");
    }
    keysComeFrom(table, key, spec.keys);
    files.add(table.path());
    listed = keys.size();
  }

  static int keyColumn(TableSpec spec, TableSource table, Consumer<String> notices) {
    if (spec.key != null) {
      return ColumnChoice.one(table, Setting.KEY, spec.key);
    }
    int key = new KeyColumns(table).takeKey();
    if ((key > 0 && !table.isNameless(key))
        || table.names().stream().skip(1).anyMatch(KeyNames::isNode)
        || (spec.keys == null && table.typeOf(key).isPresent())) {
      notices.accept(
          String.format(
              "%s: the keys are %s. For another column, pass %s.",
              table.path(), Messages.quote(table.names().get(key)), Setting.KEY));
    }
    return key;
  }

  /** Keys are integers only if every column that gives new ones is. */
  void keysComeFrom(TableSource table, int column, TableSpec.@Nullable Keys declared) {
    boolean integers = table.typeOf(column).filter(NodeCollector::holdsIntegerKeys).isPresent();
    TableSpec.Keys kind =
        declared != null ? declared : integers ? TableSpec.Keys.INT64 : TableSpec.Keys.TEXT;
    keyKind = keyKind == null || keyKind == kind ? kind : TableSpec.Keys.TEXT;
  }

  static boolean holdsIntegerKeys(ColumnType type) {
    return type.element().isInteger()
        && type.element() != ElementType.BOOL
        && type.timeUnit().isEmpty();
  }

  /** Whether an edge's unknown key becomes a node. */
  boolean takesNewKeys() {
    return files.isEmpty() || job.options().missingNodes == MissingNodes.ADD;
  }

  /** The node that a cell of an edge names, or -1 if the edge is to be dropped. */
  int nodeOf(TableSource table, int column) {
    Cell key = keyAt(table, column);
    int listedNode = files.isEmpty() ? -1 : find(key);
    int node = listedNode < 0 && takesNewKeys() ? keys.add(key) : listedNode;
    if (node < 0 && job.options().missingNodes == MissingNodes.ERROR) {
      throw table.error(
          column,
          String.format(
              "node %s is not in %s. Add it there, or pass %s%s",
              Messages.quote(key),
              Messages.list(files),
              Setting.MISSING_NODES.to("add or drop"),
              table.headerAdvice()));
    }
    return node;
  }

  /** The node with a key, or -1. pandas writes 7 as 7.0 in a column that has a gap. */
  int find(Cell key) {
    int node = keys.find(key);
    return node < 0 && WHOLE_FLOAT.matcher(key.toString()).matches()
        ? keys.find(new Cell().view(key.chars(), key.start(), key.end() - 2))
        : node;
  }

  /** Whether any key of an edge becomes a node, as it is written. */
  boolean isUnlisted() {
    return files.isEmpty();
  }

  /**
   * Refuses an unlisted key that only its encoding tells from another, and reports one that is
   * alike.
   */
  private void checkTwins() {
    String alike = null;
    for (int node = 0; node < keys.size() && listed < keys.size(); node++) {
      String key = keys.text(node);
      String merged = CategoryNames.merged(key);
      if (merged.equals(key)) {
        continue;
      }
      int other = keys.find(new Cell().view(merged));
      alike =
          alike == null && other >= 0 && Math.max(node, other) >= listed
              ? CategoryNames.differ(merged, key)
              : alike;
      boolean isFloat = key.endsWith(".0") && WHOLE_FLOAT.matcher(key).matches();
      String plain =
          isFloat
              ? key.substring(0, key.length() - 2)
              : Normalizer.normalize(key, Normalizer.Form.NFC);
      int twin = plain.equals(key) ? -1 : keys.find(new Cell().view(plain));
      if (twin >= 0 && Math.max(node, twin) >= listed) {
        throw new GraphFluxException(
            String.format(
                "The keys %s and %s%s. Write them alike, or if they are two nodes, list both"
                    + " in a table for %s.",
                Messages.quote(plain),
                Messages.quote(key),
                (isFloat
                    ? " are the same number"
                    : " differ only in how their accents are encoded"),
                Setting.NODES));
      }
    }
    if (alike != null) {
      job.notice("The keys " + alike + ", and are two nodes.");
    }
  }

  static Cell keyAt(TableSource table, int column) {
    Cell key = table.cell(column);
    if (key.isEmpty()) {
      throw table.error(column, "the id is empty. Fill it in, or remove the row");
    }
    return key;
  }

  private void addToSplit(TableSource table, int column, int node) {
    String name = table.cell(column).toString().toLowerCase(Locale.ROOT);
    try {
      if (!name.isEmpty()) {
        Names.checkSplit(name);
        splits.computeIfAbsent(SplitNames.ours(name), absent -> new IntList()).add(node);
      }
    } catch (IllegalArgumentException e) {
      throw table.error(column, Messages.clause(e));
    }
    if (splits.size() > Splits.MOST_SPLITS) {
      throw table.error(
          column,
          "it names more than " + Splits.MOST_SPLITS + " splits. Check " + Setting.SPLIT_COLUMN);
    }
  }

  private IntStream nodesOf(String column) {
    return rowNodes.getOrDefault(column, List.of()).stream()
        .flatMapToInt(nodes -> Arrays.stream(nodes.array(), 0, nodes.size()));
  }

  void addTo(GraphBuilder builder) {
    if (!files.isEmpty() && keys.size() > listed) {
      job.notice(
          String.format(
              "Added %s nodes that are not in %s. They have no values of their own.",
              Messages.count(keys.size() - listed), Messages.list(files)));
    }
    checkTwins();
    builder.nodes(type, keys.size());
    storedKeys().ifPresent(column -> builder.nodeColumn(type, Names.KEY, column));
    Map<String, int @Nullable []> rowsByNode = new HashMap<>();
    columns.readers().forEach((name, reader) -> rowsByNode.put(name, rowOfEachNode(name, reader)));
    columns
        .finish(job)
        .forEach(
            (name, column) ->
                builder.nodeColumn(type, name, inOrder(column, rowsByNode.get(name))));
    splits.forEach((name, nodes) -> builder.split(type, name, nodes.toArray()));
  }

  /** Gives a column a row for each node that it lacks. Null if its rows are then in node order. */
  private int @Nullable [] rowOfEachNode(String column, ColumnReader reader) {
    int[] rows = new int[keys.size()];
    Arrays.fill(rows, -1);
    int[] given = nodesOf(column).toArray();
    IntStream.range(0, given.length).forEach(row -> rows[given[row]] = row);
    if (given.length < listed) {
      job.notice(
          String.format(
              "%s nodes of type %s are in no table that has %s, and get no value of it.",
              Messages.count(listed - given.length), Messages.quote(type), Messages.quote(column)));
    }
    for (int node = 0, next = given.length; node < rows.length; node++) {
      if (rows[node] < 0) {
        rows[node] = next++;
        reader.addMissing();
      }
    }
    return IntStream.range(0, rows.length).allMatch(node -> rows[node] == node) ? null : rows;
  }

  private Column inOrder(Column column, int @Nullable [] rows) {
    Scratch scratch = job.scratch();
    return rows == null
        ? column
        : Columns.take(scratch, scratch.lifetime(), column, rows.length, node -> rows[(int) node]);
  }

  /** A declared kind that the keys do not bear out gives way to text, which loses nothing. */
  private Optional<Column> storedKeys() {
    if (keyKind == TableSpec.Keys.NUMBERED
        && IntStream.range(0, keys.size())
            .allMatch(id -> keys.text(id).equals(Integer.toString(id)))) {
      return Optional.empty();
    }
    if (keyKind == TableSpec.Keys.INT64 && keys.texts().allMatch(Numbers::isPlainInteger)) {
      return Optional.of(Column.of(keys.texts().mapToLong(Long::parseLong).toArray()));
    }
    Texts texts =
        Texts.build(job.scratch(), keys.size(), id -> keys.text((int) id).getBytes(UTF_8));
    return Optional.of(job.scratch().column(ColumnType.of(ElementType.TEXT), texts));
  }
}
