/** Finds the nodes, links or graphs that a batch starts from, and the links' negatives. */
@NullMarked
package io.graphflux.sample.internal.seeds;

import org.jspecify.annotations.NullMarked;
