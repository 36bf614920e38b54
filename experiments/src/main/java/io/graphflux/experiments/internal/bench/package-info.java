/** Runs one trial on the real pipeline, and measures it. */
@NullMarked
package io.graphflux.experiments.internal.bench;

import org.jspecify.annotations.NullMarked;
