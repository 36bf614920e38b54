/** Hands a batch to DJL as tensors, and transforms it on its device. */
@NullMarked
package io.graphflux.device;

import org.jspecify.annotations.NullMarked;
