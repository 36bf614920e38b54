package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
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
              boolean alike =
                  (reader instanceof TypedReader typed
                          && binding.reader() instanceof TypedReader other)
                      ? typed.type().equals(other.type())
                      : reader.getClass() == binding.reader().getClass();
              if (!alike) {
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
    return columns;
  }
}
