/** A live store's history: its one writer, its readers, and compaction. */
@NullMarked
package io.graphflux.live.internal;

import org.jspecify.annotations.NullMarked;
