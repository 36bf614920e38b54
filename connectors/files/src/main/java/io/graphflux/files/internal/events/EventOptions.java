package io.graphflux.files.internal.events;

import io.graphflux.files.EventFile;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.frame.ColumnType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options of a file of events, as {@link EventFile} documents them. */
public final class EventOptions {
  public final ImportOptions text;
  public @Nullable String type;
  public @Nullable String features;
  public @Nullable String skipped;
  public @Nullable String timeColumn;
  public Map<String, ColumnType> labels = Map.of();

  public EventOptions(ImportOptions text) {
    this.text = text;
  }

  boolean isUndirected() {
    return Boolean.TRUE.equals(text.undirected);
  }
}
