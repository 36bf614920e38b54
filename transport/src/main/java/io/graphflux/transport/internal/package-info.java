/** Both ends of the wire protocol, which {@code docs/formats.md} describes. */
@NullMarked
package io.graphflux.transport.internal;

import org.jspecify.annotations.NullMarked;
