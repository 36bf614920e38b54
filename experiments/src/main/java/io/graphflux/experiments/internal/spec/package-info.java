/** Reads and checks an experiment's file. */
@NullMarked
package io.graphflux.experiments.internal.spec;

import org.jspecify.annotations.NullMarked;
