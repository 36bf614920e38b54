/** CSV files with the headers of Neo4j's and Neptune's bulk loaders. */
@NullMarked
package io.graphflux.files.internal.neo;

import org.jspecify.annotations.NullMarked;
