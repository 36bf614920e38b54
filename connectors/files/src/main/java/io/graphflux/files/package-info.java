/** Reads users' files as stores, seeds and events, and writes graphs and predictions to files. */
@NullMarked
package io.graphflux.files;

import org.jspecify.annotations.NullMarked;
