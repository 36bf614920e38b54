/**
 * Pooled, mapped and collected memory, and the Arrow IPC framing around it. No other package sees a
 * raw address.
 */
@NullMarked
package io.graphflux.memory.internal;

import org.jspecify.annotations.NullMarked;
