/** Programs to copy. Each takes a store, which {@code examples/README.md} says how to make. */
@NullMarked
package io.graphflux.examples;

import org.jspecify.annotations.NullMarked;
