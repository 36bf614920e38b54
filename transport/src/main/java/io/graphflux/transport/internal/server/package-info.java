/** A worker's routes, and how it shares its threads and memory between clients. */
@NullMarked
package io.graphflux.transport.internal.server;

import org.jspecify.annotations.NullMarked;
