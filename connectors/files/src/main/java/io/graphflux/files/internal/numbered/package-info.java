/** Files of bare numbers, in which a line's position says which node, edge or graph it is about. */
@NullMarked
package io.graphflux.files.internal.numbered;

import org.jspecify.annotations.NullMarked;
