/** Tables in text files, as people save them. */
@NullMarked
package io.graphflux.files.internal.text;

import org.jspecify.annotations.NullMarked;
