/** A knowledge graph's triples, with their given splits. */
@NullMarked
package io.graphflux.files.internal.triples;

import org.jspecify.annotations.NullMarked;
