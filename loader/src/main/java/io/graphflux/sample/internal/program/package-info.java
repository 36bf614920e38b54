/**
 * A plan's hops as data for a GPU: its launches, the edges that they read, and each batch's
 * request.
 */
@NullMarked
package io.graphflux.sample.internal.program;

import org.jspecify.annotations.NullMarked;
