/** What an index knows about its values, and the loops that compute on them. */
@NullMarked
package io.graphflux.index.internal;

import org.jspecify.annotations.NullMarked;
