/** The sources of samples: threads of this process, files, and a user's feature source. */
@NullMarked
package io.graphflux.stream.internal.source;

import org.jspecify.annotations.NullMarked;
