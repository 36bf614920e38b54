/** Files that list nodes and edges with attributes: GraphML, GEXF, GML and node-link JSON. */
@NullMarked
package io.graphflux.files.internal.document;

import org.jspecify.annotations.NullMarked;
