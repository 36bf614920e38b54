/** Trains, saves and runs the reference models. */
@NullMarked
package io.graphflux.train.internal;

import org.jspecify.annotations.NullMarked;
