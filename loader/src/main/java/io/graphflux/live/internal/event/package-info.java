/** Users' events, and their values as the bytes of rows. */
@NullMarked
package io.graphflux.live.internal.event;

import org.jspecify.annotations.NullMarked;
