/** Aggregation, layers and an optimiser for graphs, on any DJL device. */
@NullMarked
package io.graphflux.nn;

import org.jspecify.annotations.NullMarked;
