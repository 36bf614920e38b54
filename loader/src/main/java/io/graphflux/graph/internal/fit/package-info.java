/** Fits the recipes of feature vectors to a graph's training rows, and makes the vectors. */
@NullMarked
package io.graphflux.graph.internal.fit;

import org.jspecify.annotations.NullMarked;
