/** The store's files: their format, and how they are written all or nothing. */
@NullMarked
package io.graphflux.store.internal;

import org.jspecify.annotations.NullMarked;
