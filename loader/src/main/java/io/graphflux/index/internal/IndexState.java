package io.graphflux.index.internal;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An index's values and metadata.
 *
 * @param dimSize above every value, or {@link #UNKNOWN}
 * @param parts those that it was joined from, if it was
 */
public record IndexState<V>(
    V values, long dimSize, boolean sorted, @Nullable V indptr, List<Piece> parts) {
  public static final long UNKNOWN = -1;

  /** What one part of a concatenation knew. */
  public record Piece(long length, long dimSize, boolean sorted, boolean wide) {}

  public IndexState(V values, long dimSize, boolean sorted) {
    this(values, dimSize, sorted, null, List.of());
  }

  /** The same knowledge of the same numbers in another form or place. */
  public <W> IndexState<W> map(Function<V, W> move) {
    return new IndexState<>(
        move.apply(values), dimSize, sorted, indptr == null ? null : move.apply(indptr), parts);
  }
}
