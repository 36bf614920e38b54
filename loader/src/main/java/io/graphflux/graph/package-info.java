/** Graphs: node types and relations, each with a frame. */
@NullMarked
package io.graphflux.graph;

import org.jspecify.annotations.NullMarked;
