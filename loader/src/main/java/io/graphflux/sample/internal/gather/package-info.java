/** Joins a sampler's ids with the graph's columns, into one block. */
@NullMarked
package io.graphflux.sample.internal.gather;

import org.jspecify.annotations.NullMarked;
