/** Divides a graph's nodes into {@code train}, {@code val} and {@code test}. */
@NullMarked
package io.graphflux.split;

import org.jspecify.annotations.NullMarked;
