/** The layers of the reference models. */
@NullMarked
package io.graphflux.nn.internal;

import org.jspecify.annotations.NullMarked;
