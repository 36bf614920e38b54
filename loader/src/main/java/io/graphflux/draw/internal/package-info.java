/** Everything random: the seed order, the keys of draws, and the draws, behind {@code Snapshot}. */
@NullMarked
package io.graphflux.draw.internal;

import org.jspecify.annotations.NullMarked;
