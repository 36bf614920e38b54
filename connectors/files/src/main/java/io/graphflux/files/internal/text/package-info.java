/**
 * Reads CSV and similar text tables, and detects their separator, header, and number and date
 * formats.
 */
@NullMarked
package io.graphflux.files.internal.text;

import org.jspecify.annotations.NullMarked;
