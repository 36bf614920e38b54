/** What every layer relies on: JSON, hashes, threads and the wording of errors. */
@NullMarked
package io.graphflux.internal;

import org.jspecify.annotations.NullMarked;
