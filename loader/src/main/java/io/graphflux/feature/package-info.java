/** Where the rows of a column come from: a graph, its workers, or a source of your own. */
@NullMarked
package io.graphflux.feature;

import org.jspecify.annotations.NullMarked;
