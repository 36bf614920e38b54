/**
 * What all formats share: the job that they fill, scratch files, and the edits made to edges on
 * their way in.
 */
@NullMarked
package io.graphflux.files.internal;

import org.jspecify.annotations.NullMarked;
