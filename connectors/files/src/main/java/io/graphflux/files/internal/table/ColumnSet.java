package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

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
    List<String> others = new ArrayList<>(new TreeSet<>(readers.keySet()));
    others.removeAll(bindings.stream().map(Binding::name).toList());
    return bindings.stream().map(given -> join(file, given, others)).toList();
  }

  /** {@code others} are the earlier names that this table does not have as they are. */
  private Binding join(Path file, Binding given, List<String> others) {
    Optional<String> alike = others.stream().filter(given.name()::equalsIgnoreCase).findFirst();
    String name = readers.containsKey(given.name()) ? given.name() : alike.orElse(given.name());
    ColumnReader reader = readers.computeIfAbsent(name, absent -> given.reader());
    files.putIfAbsent(name, file);
    if (!reader.meaning().equals(given.reader().meaning())) {
      throw new GraphFluxException(
          String.format(
              "%s: column %s has another type or meaning than in %s. Make them alike, or %s one.",
              file, Messages.quote(name), files.get(name), Setting.SKIP));
    }
    return new Binding(name, given.columns(), reader);
  }

  Map<String, Column> finish(ImportJob job) {
    Map<String, Column> columns = new LinkedHashMap<>();
    readers.forEach(
        (name, reader) -> {
          String place = files.get(name) + ", column " + Messages.quote(name);
          reader.finish(place).ifPresent(column -> columns.put(name, column));
          if (!columns.containsKey(name)) {
            job.notice(place + ": skipped, since it is empty.");
          }
        });
    SourceReader.addVector(columns, readers, files);
    return columns;
  }
}
