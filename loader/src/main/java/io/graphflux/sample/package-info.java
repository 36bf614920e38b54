/** What the batches are: plans, and samplers of your own. */
@NullMarked
package io.graphflux.sample;

import org.jspecify.annotations.NullMarked;
