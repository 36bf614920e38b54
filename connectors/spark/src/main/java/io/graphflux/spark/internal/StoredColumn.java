package io.graphflux.spark.internal;

import io.graphflux.frame.ColumnType;

/** A column of the graph, and how its values are made. */
record StoredColumn(ColumnType type, CellWriter writer) {}
