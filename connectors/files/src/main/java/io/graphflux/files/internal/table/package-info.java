/**
 * The table importer, which all formats with tables use: it maps a table's columns to keys, edges
 * and graph columns.
 */
@NullMarked
package io.graphflux.files.internal.table;

import org.jspecify.annotations.NullMarked;
