/** The failure that every part of GraphFlux reports with. */
@NullMarked
package io.graphflux;

import org.jspecify.annotations.NullMarked;
