/** The mini-batch that a trainer receives. */
@NullMarked
package io.graphflux.batch;

import org.jspecify.annotations.NullMarked;
