/** Scores batches with a model that {@code graphflux train} has saved. */
@NullMarked
package io.graphflux.train;

import org.jspecify.annotations.NullMarked;
