/** The samplers that are built in. They use only what a user's sampler can. */
@NullMarked
package io.graphflux.sample.internal.samplers;

import org.jspecify.annotations.NullMarked;
