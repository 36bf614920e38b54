/** Benchmarks that use only the public API. */
@NullMarked
package io.graphflux.examples.benchmarks;

import org.jspecify.annotations.NullMarked;
