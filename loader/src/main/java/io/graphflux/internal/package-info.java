/** What every layer relies on: JSON, binary records, hashes, threads and the wording of errors. */
@NullMarked
package io.graphflux.internal;

import org.jspecify.annotations.NullMarked;
