/** Tables in Parquet and Arrow IPC files. */
@NullMarked
package io.graphflux.files.internal.columnar;

import org.jspecify.annotations.NullMarked;
