/** The loader: how batches flow, in order, under one window and one byte budget. */
@NullMarked
package io.graphflux.stream;

import org.jspecify.annotations.NullMarked;
