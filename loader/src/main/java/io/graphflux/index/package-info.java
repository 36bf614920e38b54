/**
 * Integer vectors that know their bounds and their order, and the rules by which operations keep
 * that knowledge.
 */
@NullMarked
package io.graphflux.index;

import org.jspecify.annotations.NullMarked;
