/** A graph that keeps growing: a store, and a durable log of numbered commits. */
@NullMarked
package io.graphflux.live;

import org.jspecify.annotations.NullMarked;
