/** Plans: what the batches are. */
@NullMarked
package io.graphflux.sample;

import org.jspecify.annotations.NullMarked;
