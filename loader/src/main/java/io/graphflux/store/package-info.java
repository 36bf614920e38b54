/** Keeps a graph in a folder of Arrow files, and maps it back. */
@NullMarked
package io.graphflux.store;

import org.jspecify.annotations.NullMarked;
