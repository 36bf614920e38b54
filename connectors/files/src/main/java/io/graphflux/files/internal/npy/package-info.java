/** NumPy's {@code .npy} arrays, and folders of them. */
@NullMarked
package io.graphflux.files.internal.npy;

import org.jspecify.annotations.NullMarked;
