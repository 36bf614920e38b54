/** A Spark application to copy, which uses only the public API. */
@NullMarked
package io.graphflux.examples.spark;

import org.jspecify.annotations.NullMarked;
