/** A graph's arrays as samplers and stores see them, and a random graph for the demo. */
@NullMarked
package io.graphflux.graph.internal;

import org.jspecify.annotations.NullMarked;
