/** Asks workers for samples and rows, and goes on when some of them fail. */
@NullMarked
package io.graphflux.transport.internal.client;

import org.jspecify.annotations.NullMarked;
