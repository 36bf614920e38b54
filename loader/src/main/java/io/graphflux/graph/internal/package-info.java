/**
 * A graph's parts as samplers and stores see them, and seeded graphs for the demo and the tests.
 */
@NullMarked
package io.graphflux.graph.internal;

import org.jspecify.annotations.NullMarked;
