/** Samples that were made ahead of training, and lie in Arrow files. */
@NullMarked
package io.graphflux.offline.internal;

import org.jspecify.annotations.NullMarked;
