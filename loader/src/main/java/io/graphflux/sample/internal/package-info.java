/** Checks a plan against a graph, and makes its samples. */
@NullMarked
package io.graphflux.sample.internal;

import org.jspecify.annotations.NullMarked;
