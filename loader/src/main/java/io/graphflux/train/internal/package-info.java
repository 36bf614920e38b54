/** Trains the reference model that the command runs. */
@NullMarked
package io.graphflux.train.internal;

import org.jspecify.annotations.NullMarked;
