/** How shards are laid out and written, what they answer, and the snapshot that asks them. */
@NullMarked
package io.graphflux.shard.internal;

import org.jspecify.annotations.NullMarked;
