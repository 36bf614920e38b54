/** The bytes of a sample: its fields, their layout in a block, and their check. */
@NullMarked
package io.graphflux.sample.internal.block;

import org.jspecify.annotations.NullMarked;
