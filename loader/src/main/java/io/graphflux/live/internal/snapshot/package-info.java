/** One version of a live graph, as a sampler reads it. */
@NullMarked
package io.graphflux.live.internal.snapshot;

import org.jspecify.annotations.NullMarked;
