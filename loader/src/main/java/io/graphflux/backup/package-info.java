/** Consistent copies of stores of any kind. */
@NullMarked
package io.graphflux.backup;

import org.jspecify.annotations.NullMarked;
