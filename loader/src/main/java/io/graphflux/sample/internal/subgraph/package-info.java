/** The nodes and edges that a batch has reached, and their local indices. */
@NullMarked
package io.graphflux.sample.internal.subgraph;

import org.jspecify.annotations.NullMarked;
