/** The commits of a live store, and the files that hold them. */
@NullMarked
package io.graphflux.live.internal.log;

import org.jspecify.annotations.NullMarked;
