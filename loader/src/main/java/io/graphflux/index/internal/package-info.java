/** An index's metadata, and the loops that compute on its values. */
@NullMarked
package io.graphflux.index.internal;

import org.jspecify.annotations.NullMarked;
