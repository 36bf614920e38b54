/** Zip archives, and the files of other programs that must be converted first. */
@NullMarked
package io.graphflux.files.internal.archive;

import org.jspecify.annotations.NullMarked;
