/**
 * Plans, which say what the batches hold, and the interfaces for samplers of your own.
 *
 * <h2>Nodes of high degree</h2>
 *
 * <p>At a node with 4,096 edges or more, weighted draws, hidden supervision and the check of
 * negatives use indexes, so that their cost follows the fanout and not the degree. An index never
 * changes a batch. It is built on the heap when needed, and threads share it.
 *
 * <table>
 * <caption>Indexes</caption>
 * <tr><th>Index<th>Takes<th>Is built
 * <tr><td>Sums of a node's weights<td>0.75 bytes an edge<td>Once draws have read as many weights as the node has
 * <tr><td>A node's edges by neighbour<td>8 bytes an edge, and twice that while it is built<td>After at most 16 scans of the node's edges
 * <tr><td>The nodes that a source has no link to<td>4 bytes for each of those<td>When 32 negatives in a row are refused
 * </table>
 *
 * <p>Together they take at most an eighth of the heap, and those under 1 MiB at most half of that.
 * They are freed with their graph or plan. A node whose index finds no room is scanned.
 *
 * <p>In a live graph only the edges that compaction has stored are indexed, so these are scanned:
 *
 * <ul>
 *   <li>The edges that a node has gained since, and in a temporal plan all that are later than one
 *       of those.
 *   <li>Until the next compaction, all of a node's edges if it has lost one, or if the plan's
 *       weight or time column has any update.
 *   <li>All weights, in a version from before an erasure.
 *   <li>All nodes, for the negatives of a source that is linked to nearly all, in a feeder or where
 *       a time has been updated.
 * </ul>
 */
@NullMarked
package io.graphflux.sample;

import org.jspecify.annotations.NullMarked;
