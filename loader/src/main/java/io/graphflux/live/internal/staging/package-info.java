/** Checks events, and turns them into the rows of a commit. */
@NullMarked
package io.graphflux.live.internal.staging;

import org.jspecify.annotations.NullMarked;
