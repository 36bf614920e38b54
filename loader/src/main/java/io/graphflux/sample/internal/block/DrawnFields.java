package io.graphflux.sample.internal.block;

import io.graphflux.memory.internal.Values;
import java.util.OptionalLong;

/**
 * The fields of a sample that a GPU sampled. They are in device memory, and the sample's host block
 * has none of their rows.
 */
public interface DrawnFields {
  /** How many rows a field has, if it is one of them. */
  OptionalLong rows(SampleField field);

  /** What they take of the device. */
  long bytes();

  /** Reads one of them to the host. */
  Values fetch(SampleField field);
}
