package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.EndNames;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the columns that a plan gives a meaning to in a file of seeds. Columns count from 0. */
final class SeedHeader {
  private static final Pattern NODE = Pattern.compile("(?i)id|(node|vertex)([ _-]?(id|key))?");

  private final TableSource table;
  private final ImportJob job;
  private final BitSet taken = new BitSet();

  /** By column, the name that it has in the seed table. */
  private final Map<Integer, String> keys = new LinkedHashMap<>();

  private final int time;

  SeedHeader(TableSource table, PlanSpec plan, ImportJob job) {
    this.table = table;
    this.job = job;
    int keyCount = plan.has(PlanKey.LINKS) ? 2 : 1;
    if (EdgeCollector.startsWithRowNumbers(table, keyCount)) {
      taken.set(0);
      job.notice(
          table.path()
              + ": skipped the first column, which has no name. If it holds keys, name it.");
    }
    int named =
        plan.find(PlanKey.TIME)
            .map(
                name -> take(name::equals, like(name), like(SeedTable.TIME), like(Names.SEED_TIME)))
            .orElse(-1);
    if (plan.has(PlanKey.LINKS)) {
      int source = take(SeedTable.SOURCE::equalsIgnoreCase, EndNames::isSource);
      int destination = take(SeedTable.DESTINATION::equalsIgnoreCase, EndNames::isDestination);
      addKey(SeedTable.SOURCE, source);
      addKey(SeedTable.DESTINATION, destination);
    } else {
      addKey(Names.KEY, take(Names.KEY::equalsIgnoreCase, NODE.asMatchPredicate()));
    }
    time = named < 0 && plan.has(PlanKey.TIME) ? namelessTime() : named;
  }

  /** The names that mark a first row as a header. */
  static List<String> namesFor(PlanSpec plan) {
    return List.of(
        Names.KEY,
        SeedTable.TIME,
        Names.SEED_TIME,
        plan.find(PlanKey.TIME).orElse(SeedTable.TIME),
        Names.EDGE_LABEL,
        SeedTable.NEGATIVES);
  }

  /** A name as it is compared with ours: {@code Edge Label} is {@code edge_label}. */
  static String plain(String name) {
    return name.replace(' ', '_').replace('-', '_').toLowerCase(Locale.ROOT);
  }

  Map<Integer, String> keys() {
    return keys;
  }

  /** The seeds' times in a temporal plan, or -1. */
  int time() {
    return time;
  }

  int[] others() {
    return free().toArray();
  }

  /** Takes the first free column that passes the earliest test that any passes, or gives -1. */
  @SafeVarargs
  private int take(Predicate<String>... tests) {
    for (Predicate<String> test : tests) {
      OptionalInt found = free().filter(column -> test.test(table.names().get(column))).findFirst();
      if (found.isPresent()) {
        taken.set(found.getAsInt());
        return found.getAsInt();
      }
    }
    return -1;
  }

  private static Predicate<String> like(String ours) {
    return name -> plain(name).equals(plain(ours));
  }

  private void addKey(String name, int named) {
    int column =
        named >= 0
            ? named
            : free()
                .filter(this::mayHoldKeys)
                .findFirst()
                .orElseThrow(
                    () ->
                        new GraphFluxException(
                            table.path()
                                + " has no column for "
                                + Messages.quote(name)
                                + ". Add one, or check that it is the right file."));
    taken.set(column);
    keys.put(column, name);
    if (!isNameless(column) && !table.names().get(column).equalsIgnoreCase(name)) {
      job.notice(
          table.path()
              + ": "
              + name
              + " is the column "
              + Messages.quote(table.names().get(column))
              + ". For another, call that one "
              + name
              + ".");
    }
  }

  private boolean mayHoldKeys(int column) {
    String name = plain(table.names().get(column));
    return !(name.equals(SeedTable.TIME)
        || name.equals(Names.EDGE_LABEL)
        || name.startsWith(SeedTable.NEGATIVES));
  }

  /** Times that went unseen would let each seed fall back on its own, and see the wrong past. */
  private int namelessTime() {
    int[] rest = others();
    if (rest.length == 0 || !Arrays.stream(rest).allMatch(this::isNameless)) {
      job.notice(table.path() + " has no column time, so its rows give their seeds no time.");
      return -1;
    }
    if (rest.length > 1) {
      throw new GraphFluxException(
          table.path()
              + " has no header to say which column holds the times. Add one that calls it time.");
    }
    job.notice(table.path() + ": the times are column " + (rest[0] + 1) + ".");
    taken.set(rest[0]);
    return rest[0];
  }

  private boolean isNameless(int column) {
    return table.names().get(column).equals("column_" + (column + 1));
  }

  private IntStream free() {
    return IntStream.range(0, table.names().size())
        .filter(column -> !taken.get(column) && !table.isSpacer(column));
  }
}
