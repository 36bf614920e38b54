/**
 * Converts columns and their types to and from bytes, Arrow and JSON, and encodes feature vectors.
 */
@NullMarked
package io.graphflux.frame.internal;

import org.jspecify.annotations.NullMarked;
