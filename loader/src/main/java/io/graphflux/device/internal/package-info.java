/** All that is particular to DJL's PyTorch engine. */
@NullMarked
package io.graphflux.device.internal;

import org.jspecify.annotations.NullMarked;
