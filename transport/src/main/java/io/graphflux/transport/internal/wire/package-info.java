/** What a worker and its clients both know: addresses, bodies, checksums and refusals. */
@NullMarked
package io.graphflux.transport.internal.wire;

import org.jspecify.annotations.NullMarked;
