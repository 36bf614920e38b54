package io.graphflux.sample.internal.block;

import io.graphflux.memory.internal.Values;
import java.util.OptionalLong;

/**
 * The fields of a sample that a GPU has drawn. They lie there, and its block has no row of them.
 */
public interface DrawnFields {
  /** How many rows a field has, if it is one of them. */
  OptionalLong rows(SampleField field);

  /** What they take of the device. */
  long bytes();

  /** Reads one of them to the host. */
  Values fetch(SampleField field);
}
