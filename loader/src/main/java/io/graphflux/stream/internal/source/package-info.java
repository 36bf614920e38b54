/** Where samples come from: threads of this process, files, and columns of a user's. */
@NullMarked
package io.graphflux.stream.internal.source;

import org.jspecify.annotations.NullMarked;
