/** What a plan's seeds may see, by time and by split. */
@NullMarked
package io.graphflux.sample.internal.visibility;

import org.jspecify.annotations.NullMarked;
