/**
 * What all formats share: the import job, scratch files, and the removal of self-loops and addition
 * of reverse edges.
 */
@NullMarked
package io.graphflux.files.internal;

import org.jspecify.annotations.NullMarked;
