/** Reads the events of a live graph from a Kafka topic. */
@NullMarked
package io.graphflux.kafka;

import org.jspecify.annotations.NullMarked;
