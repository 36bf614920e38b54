/** A plan's keys and their JSON, and what identifies its batches. */
@NullMarked
package io.graphflux.sample.internal.plan;

import org.jspecify.annotations.NullMarked;
