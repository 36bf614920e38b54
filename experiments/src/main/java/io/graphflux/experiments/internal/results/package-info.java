/** What an experiment measured. */
@NullMarked
package io.graphflux.experiments.internal.results;

import org.jspecify.annotations.NullMarked;
