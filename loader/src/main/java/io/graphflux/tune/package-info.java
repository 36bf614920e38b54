/** Tunable variables, spaces of them, and the settings that a search finds. */
@NullMarked
package io.graphflux.tune;

import org.jspecify.annotations.NullMarked;
