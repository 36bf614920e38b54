/**
 * {@link io.graphflux.transport.Worker} serves batches as Arrow over HTTP, and {@link
 * io.graphflux.transport.Workers} is its client.
 */
@NullMarked
package io.graphflux.transport;

import org.jspecify.annotations.NullMarked;
