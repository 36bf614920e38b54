/** CSV files with the headers of Neo4j's bulk importer. */
@NullMarked
package io.graphflux.files.internal.neo;

import org.jspecify.annotations.NullMarked;
