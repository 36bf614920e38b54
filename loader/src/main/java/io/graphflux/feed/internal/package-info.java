/**
 * The parts of a feeder: buffering events, dividing them into commits, picking their seeds, and
 * recording batches.
 */
@NullMarked
package io.graphflux.feed.internal;

import org.jspecify.annotations.NullMarked;
