/** Divides nodes, edges and graphs into disjoint splits. */
@NullMarked
package io.graphflux.split;

import org.jspecify.annotations.NullMarked;
