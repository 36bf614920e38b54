/** Both ends of the wire protocol, which {@code docs/workers.md} describes. */
@NullMarked
package io.graphflux.transport.internal;

import org.jspecify.annotations.NullMarked;
