/** The search for a loader's settings. */
@NullMarked
package io.graphflux.tune.internal;

import org.jspecify.annotations.NullMarked;
