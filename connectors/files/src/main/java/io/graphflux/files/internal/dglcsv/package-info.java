/** DGL's CSV dataset: tables that a {@code meta.yaml} describes. */
@NullMarked
package io.graphflux.files.internal.dglcsv;

import org.jspecify.annotations.NullMarked;
