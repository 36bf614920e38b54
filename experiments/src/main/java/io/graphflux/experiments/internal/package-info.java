/** Runs a backpressure experiment from its file to its report. */
@NullMarked
package io.graphflux.experiments.internal;

import org.jspecify.annotations.NullMarked;
