/** Keeps a copy of a worker's live store. */
@NullMarked
package io.graphflux.transport.internal.replica;

import org.jspecify.annotations.NullMarked;
