package io.graphflux.files.internal.document;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The nodes of one type or the edges of one relation, with the attributes that they have. */
final class ElementTable {
  private final Document document;
  private final ElementList elements;
  private final TableSpec spec;
  private final List<String> idNames;
  private final Map<String, Value.Kind> kinds = new LinkedHashMap<>();

  /** For each row, twice its element's offset, plus one if its ends are swapped. */
  private final Spill rows;

  ElementTable(Document document, TableSpec spec) {
    this.document = document;
    this.spec = spec;
    rows = new Spill(document.job.scratch());
    if (spec.relation == null) {
      elements = document.nodes;
      idNames = List.of("id");
      spec.key = "1";
    } else {
      elements = document.edges;
      idNames = List.of("source", "target");
      spec.source = "1";
      spec.destination = "2";
    }
  }

  void add(Element element, long offset, boolean swapped) {
    rows.addLong(2 * offset + (swapped ? 1 : 0));
    element.values().forEach((name, value) -> kinds.merge(name, value.kind(), Value.Kind::with));
  }

  /** Ends the adding. {@code usedUp} are attributes that make no column. */
  TableSpec describe(Collection<String> usedUp, UnaryOperator<String> keyOfId) {
    List<String> names = new ArrayList<>(idNames);
    kinds.keySet().removeAll(usedUp);
    kinds.forEach(
        (name, kind) -> {
          names.add(name);
          kind.element()
              .ifPresent(
                  element ->
                      spec.types.put(Integer.toString(names.size()), ColumnType.of(element)));
        });
    Rows listed = rows.finish(Long.BYTES);
    spec.opener = () -> new Cursor(names, listed, keyOfId);
    return spec;
  }

  private final class Cursor implements TableSource {
    private final List<String> names;
    private final Rows listed;
    private final UnaryOperator<String> keyOfId;
    private final List<String> cells = new ArrayList<>();
    private long row;
    private int line;

    Cursor(List<String> names, Rows listed, UnaryOperator<String> keyOfId) {
      this.names = names;
      this.listed = listed;
      this.keyOfId = keyOfId;
    }

    @Override
    public Path path() {
      return document.file;
    }

    @Override
    public List<String> names() {
      return names;
    }

    @Override
    public boolean next() {
      if (row == listed.count()) {
        return false;
      }
      long entry = listed.integer(row++);
      Element element = elements.at(entry / 2);
      line = element.line();
      cells.clear();
      element.ids().forEach(id -> cells.add(entry % 2 == 0 ? cells.size() : 0, keyOfId.apply(id)));
      kinds.keySet().forEach(name -> cells.add(element.text(name)));
      return true;
    }

    @Override
    public Cell cell(int column) {
      return new Cell().view(cells.get(column));
    }

    @Override
    public String place() {
      return document.place(line);
    }

    @Override
    public GraphFluxException error(int column, String cause) {
      return new GraphFluxException(
          place() + ", " + Messages.quote(names.get(column)) + ": " + cause + ".");
    }

    @Override
    public double shareRead() {
      return (double) row / listed.count();
    }

    @Override
    public void close() {}
  }
}
