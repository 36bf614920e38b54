package io.graphflux.files.internal.table;

import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;

/** An in-memory table with one column of text. */
public final class OneColumn implements TableSource {
  private final Path path;
  private final String name;
  private final Iterator<String> texts;
  private final Cell cell = new Cell();

  /** {@code path} is where the texts came from, for messages. */
  public OneColumn(Path path, String name, Iterator<String> texts) {
    this.path = path;
    this.name = name;
    this.texts = texts;
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public List<String> names() {
    return List.of(name);
  }

  @Override
  public boolean next() {
    boolean found = texts.hasNext();
    if (found) {
      cell.view(texts.next());
    }
    return found;
  }

  @Override
  public Cell cell(int column) {
    return cell;
  }

  @Override
  public String place() {
    return path.toString();
  }

  @Override
  public double shareRead() {
    return Double.NaN;
  }

  @Override
  public void close() {}
}
