/**
 * The HTTP protocol that workers and clients share: addresses, bodies, checksums and error
 * responses.
 */
@NullMarked
package io.graphflux.transport.internal.wire;

import org.jspecify.annotations.NullMarked;
