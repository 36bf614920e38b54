/** An experiment's results as people read them: CSV files, a table and an HTML page. */
@NullMarked
package io.graphflux.experiments.internal.report;

import org.jspecify.annotations.NullMarked;
