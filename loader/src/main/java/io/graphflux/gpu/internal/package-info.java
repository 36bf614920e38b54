/**
 * Uses a GPU through the CUDA driver alone: uploads batches, caches features, and samples
 * neighbours. Nothing here uses DJL, and nothing is loaded until a GPU is asked for.
 */
@NullMarked
package io.graphflux.gpu.internal;

import org.jspecify.annotations.NullMarked;
