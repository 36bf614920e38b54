/** Reads CSV and JSON Lines as the events of a live graph. */
@NullMarked
package io.graphflux.files.internal.events;

import org.jspecify.annotations.NullMarked;
