/** A graph spread over shards, each of which holds some nodes' edges and columns. */
@NullMarked
package io.graphflux.shard;

import org.jspecify.annotations.NullMarked;
