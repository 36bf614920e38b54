/** Makes batches ahead of the trainer, in order and inside a memory budget. */
@NullMarked
package io.graphflux.stream.internal.window;

import org.jspecify.annotations.NullMarked;
