/** The files of DGL's {@code save_graphs}, read and written. */
@NullMarked
package io.graphflux.files.internal.dgl;

import org.jspecify.annotations.NullMarked;
