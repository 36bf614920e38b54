/** Programs to copy. Each takes a store, which {@code docs/training.md} says how to make. */
@NullMarked
package io.graphflux.examples;

import org.jspecify.annotations.NullMarked;
