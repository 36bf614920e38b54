/** What the retained commits have added to the stored graph, in memory. */
@NullMarked
package io.graphflux.live.internal.overlay;

import org.jspecify.annotations.NullMarked;
