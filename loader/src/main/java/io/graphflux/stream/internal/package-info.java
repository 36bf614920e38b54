/** Hands a stream's batches to the trainer's thread. */
@NullMarked
package io.graphflux.stream.internal;

import org.jspecify.annotations.NullMarked;
