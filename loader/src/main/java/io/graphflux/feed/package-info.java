/** Online training: events become commits and recorded batches, which trainers follow. */
@NullMarked
package io.graphflux.feed;

import org.jspecify.annotations.NullMarked;
