/** Workers that serve samples as Arrow over HTTP, and the source that asks them. */
@NullMarked
package io.graphflux.transport;

import org.jspecify.annotations.NullMarked;
