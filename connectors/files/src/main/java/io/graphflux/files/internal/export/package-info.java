/** Writes a graph as tables, with the description that imports them again. */
@NullMarked
package io.graphflux.files.internal.export;

import org.jspecify.annotations.NullMarked;
