/** Cuts of events, their seeds, and the recorded form of a batch. */
@NullMarked
package io.graphflux.feed.internal;

import org.jspecify.annotations.NullMarked;
