/** Not for use outside GraphFlux: these classes may change in any release. */
@NullMarked
package io.graphflux.spark.internal;

import org.jspecify.annotations.NullMarked;
