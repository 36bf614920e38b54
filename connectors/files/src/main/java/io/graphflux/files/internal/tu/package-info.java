/** The text format of the TUDataset collection: a list of small graphs with labels. */
@NullMarked
package io.graphflux.files.internal.tu;

import org.jspecify.annotations.NullMarked;
