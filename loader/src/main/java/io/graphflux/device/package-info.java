/** Hands a batch to DJL as tensors. */
@NullMarked
package io.graphflux.device;

import org.jspecify.annotations.NullMarked;
