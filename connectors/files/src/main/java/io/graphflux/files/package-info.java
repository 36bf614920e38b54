/** Turns users' files into stores. */
@NullMarked
package io.graphflux.files;

import org.jspecify.annotations.NullMarked;
