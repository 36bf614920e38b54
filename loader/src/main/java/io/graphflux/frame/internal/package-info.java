/** How columns are spelled in bytes, in Arrow and in JSON. */
@NullMarked
package io.graphflux.frame.internal;

import org.jspecify.annotations.NullMarked;
