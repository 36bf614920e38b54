/**
 * Graph layers, aggregation and an optimiser, on any DJL device: the parts of the reference models.
 * Layers are DJL blocks whose weights are initialised on construction, as PyG initialises them, and
 * can be called directly.
 */
@NullMarked
package io.graphflux.nn;

import org.jspecify.annotations.NullMarked;
