/** The log, the versions that it gives, and their snapshots. */
@NullMarked
package io.graphflux.live.internal;

import org.jspecify.annotations.NullMarked;
