/**
 * A GPU through the CUDA driver alone: copying a sample there, the rows that it holds, and drawing
 * hops on it. Nothing here uses DJL, and nothing is loaded until a GPU is asked for.
 */
@NullMarked
package io.graphflux.gpu.internal;

import org.jspecify.annotations.NullMarked;
