/** Node and edge tables in text files, as people save them. */
@NullMarked
package io.graphflux.files.internal.table;

import org.jspecify.annotations.NullMarked;
