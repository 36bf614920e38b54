/** The {@code graphflux} command: it parses, calls the library, and prints. */
@NullMarked
package io.graphflux.cli.internal;

import org.jspecify.annotations.NullMarked;
