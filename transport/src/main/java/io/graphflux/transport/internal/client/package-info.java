/** The client side of workers: requests for samples and rows, with load balancing and failover. */
@NullMarked
package io.graphflux.transport.internal.client;

import org.jspecify.annotations.NullMarked;
