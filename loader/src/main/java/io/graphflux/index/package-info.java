/** Integer vectors that carry their bound and sort order, like PyG's {@code Index}. */
@NullMarked
package io.graphflux.index;

import org.jspecify.annotations.NullMarked;
