/** GraphBolt's on-disk datasets. */
@NullMarked
package io.graphflux.files.internal.graphbolt;

import org.jspecify.annotations.NullMarked;
