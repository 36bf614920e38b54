/** The Open Graph Benchmark's folders, as its downloads unzip. */
@NullMarked
package io.graphflux.files.internal.ogb;

import org.jspecify.annotations.NullMarked;
