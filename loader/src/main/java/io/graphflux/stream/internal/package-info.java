/** The loader's machinery: the window, the budget rule and the sampling threads. */
@NullMarked
package io.graphflux.stream.internal;

import org.jspecify.annotations.NullMarked;
