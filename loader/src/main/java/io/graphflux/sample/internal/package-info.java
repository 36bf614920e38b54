/** The sampler and the sample: primitive code, with no Reactor or DJL in it. */
@NullMarked
package io.graphflux.sample.internal;

import org.jspecify.annotations.NullMarked;
