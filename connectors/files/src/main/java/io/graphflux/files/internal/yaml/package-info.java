/** Descriptions of tables in YAML. */
@NullMarked
package io.graphflux.files.internal.yaml;

import org.jspecify.annotations.NullMarked;
