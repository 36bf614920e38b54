/** The one table importer: what the columns of any table mean, and how they become a graph's. */
@NullMarked
package io.graphflux.files.internal.table;

import org.jspecify.annotations.NullMarked;
