package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.internal.fit.Fitting;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The columns of one node type or relation. Tables that have a column of one name, in any case,
 * share its reader.
 */
final class ColumnSet {
  private final Map<String, ColumnReader> readers = new LinkedHashMap<>();
  private final Map<String, Path> files = new HashMap<>();

  Map<String, ColumnReader> readers() {
    return readers;
  }

  /** A table's bindings, with the readers that earlier tables started. */
  List<Binding> join(Path file, List<Binding> bindings) {
    Set<String> earlier = Set.copyOf(readers.keySet());
    return bindings.stream()
        .map(
            given ->
                earlier.contains(given.name())
                    ? given
                    : new Binding(
                        earlier.stream()
                            .filter(given.name()::equalsIgnoreCase)
                            .filter(
                                name ->
                                    bindings.stream().noneMatch(other -> other.name().equals(name)))
                            .sorted()
                            .findFirst()
                            .orElse(given.name()),
                        given.columns(),
                        given.reader()))
        .map(
            binding -> {
              ColumnReader reader =
                  readers.computeIfAbsent(binding.name(), name -> binding.reader());
              Path first = files.computeIfAbsent(binding.name(), name -> file);
              if (!meaningOf(reader).equals(meaningOf(binding.reader()))) {
                throw new GraphFluxException(
                    file
                        + ": column "
                        + Messages.quote(binding.name())
                        + " has another type or meaning than in "
                        + first
                        + ". Make them alike, or "
                        + Setting.SKIP
                        + " one.");
              }
              return new Binding(binding.name(), binding.columns(), reader);
            })
        .toList();
  }

  private static Object meaningOf(ColumnReader reader) {
    if (reader instanceof TypedReader typed) {
      return typed.type();
    }
    if (reader instanceof LabelReader labels) {
      return labels.givenClasses();
    }
    return reader instanceof SourceReader source ? source.kind : reader.getClass();
  }

  Map<String, Column> finish(ImportJob job) {
    Map<String, Column> columns = new LinkedHashMap<>();
    readers.forEach(
        (name, reader) -> {
          String place = files.get(name) + ", column " + Messages.quote(name);
          reader
              .finish(place)
              .ifPresentOrElse(
                  column -> columns.put(name, column),
                  () -> job.notice(place + ": skipped, since it is empty."));
        });
    addVector(columns);
    return columns;
  }

  /** Adds the column that a recipe makes of any raw ones. Its rows are filled in later. */
  private void addVector(Map<String, Column> columns) {
    List<Recipe.Source> sources = new ArrayList<>();
    String vector = null;
    long count = 0;
    for (Map.Entry<String, Column> column : columns.entrySet()) {
      if (readers.get(column.getKey()) instanceof SourceReader source) {
        sources.add(Recipe.Source.unfitted(column.getKey(), source.kind, column.getValue().type()));
        vector = source.vector;
        count = column.getValue().length();
      }
    }
    if (vector == null) {
      return;
    }
    if (columns.containsKey(vector)) {
      throw new GraphFluxException(
          files.get(vector)
              + " gives "
              + vector
              + " as it is, and "
              + files.get(sources.get(0).column())
              + " has raw columns to make it of. Name the former's in "
              + Setting.STANDARDIZE
              + ", or pass "
              + Setting.MISSING_FEATURES.to("mean")
              + ", so that it is made of both.");
    }
    Recipe recipe = new Recipe(sources, Recipe.Missing.ERROR, Recipe.Similar.ERROR, 0, false);
    columns.put(vector, Fitting.placeholder(recipe, count));
  }
}
