/** Typed columns, and frames of them, that view Arrow memory. */
@NullMarked
package io.graphflux.frame;

import org.jspecify.annotations.NullMarked;
