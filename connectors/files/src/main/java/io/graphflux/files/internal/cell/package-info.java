/** A table's rows and cells as every file format gives them, and the numbers in them. */
@NullMarked
package io.graphflux.files.internal.cell;

import org.jspecify.annotations.NullMarked;
