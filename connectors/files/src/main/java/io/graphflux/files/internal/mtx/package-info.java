/** NIST's Matrix Market format, read as an adjacency matrix. */
@NullMarked
package io.graphflux.files.internal.mtx;

import org.jspecify.annotations.NullMarked;
