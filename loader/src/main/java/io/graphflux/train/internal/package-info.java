/**
 * Trains, saves and runs the reference models. A Java program reaches only {@code Scorer} and the
 * checks that it makes, through {@code Predictor}. The rest is the command's, so its errors name
 * flags.
 */
@NullMarked
package io.graphflux.train.internal;

import org.jspecify.annotations.NullMarked;
