/**
 * Imports files as stores, seeds and events, and exports graphs and predictions.
 *
 * <p>{@link io.graphflux.files.GraphImport#of(java.nio.file.Path)} and {@code graphflux import}
 * recognise the formats below. Any other file is an edge {@link io.graphflux.files.Table}.
 *
 * <h2>GraphML, GEXF, GML and node-link JSON</h2>
 *
 * <p>One file with one graph, gzipped or not, recognised by its name or its first bytes. GEXF 1.1
 * to 1.3 is read. The JSON is that of NetworkX's {@code node_link_data}, with {@code edges} or
 * {@code links}. XML is read in the encoding that it declares. No DTD is read, so no entity is
 * resolved.
 *
 * <ul>
 *   <li>An attribute, with its default, becomes a column of its name and declared type. A list of
 *       numbers becomes a vector, and a nested {@code a.b} becomes {@code a_b}.
 *   <li>An undirected edge becomes an edge each way, or between two types a relation {@code
 *       rev_NAME}. {@code undirected(false)}, or {@code --directed}, keeps edges as listed.
 *   <li>Text in {@code node_type}, {@code type} or {@code labelV} on every node gives the node
 *       types. Text in {@code edge_type}, {@code relation}, {@code type} or {@code labelE} on every
 *       edge gives the relations.
 *   <li>A node's id is its key. In GML the labels are the keys, if all nodes have distinct labels.
 *   <li>The graph's own attributes, drawing information and GEXF's values over time are skipped,
 *       with a notice. A hyperedge, a nested graph or a second graph is an error.
 *   <li>{@link io.graphflux.files.GraphImport#attributes}, or the flags for columns, treat
 *       attributes as a table's columns. A node that lacks the label is then unlabelled.
 * </ul>
 *
 * <h2>Triples</h2>
 *
 * <p>A folder with the tables {@code train} and {@code valid} or {@code test}, such as {@code
 * train.txt} or {@code wn18_train.tsv}, gives the edge splits {@code train}, {@code val} and {@code
 * test}. {@code val} and {@code dev} also mean {@code valid}. With no header, a row is head,
 * relation and tail, or head, tail and relation: the two columns that share keys are the ends. A
 * relation with few edges takes space only for those edges.
 *
 * <h2>TU text</h2>
 *
 * <p>A folder with {@code NAME_A.txt}, directly or in {@code raw/}, is a list of graphs. Nodes must
 * be listed graph by graph. {@code x} is the node attributes followed by the one-hot node labels,
 * and {@code edge_attr} is the same for edges. Graph labels become {@code y}: named classes 0 to k
 * - 1 in sorted order. Graph attributes are kept unchanged in {@code y}, or in {@code graph_attr}
 * if there are labels too. Unlike PyG, it keeps self-loops and repeated edges.
 *
 * <h2>OGB</h2>
 *
 * <p>The {@code raw/} and {@code split/} folders of node, link and graph datasets, typed or not.
 *
 * <ul>
 *   <li>{@code node-feat} becomes {@code x} and {@code edge-feat} becomes {@code edge_attr}: int64
 *       if written as integers, else float32. Files such as {@code node_year} keep their names.
 *       Labels become {@code y}, with -1 for unlabelled, or a float64 target if they have
 *       fractions.
 *   <li>With several folders in {@code split/}, a split is named like {@code FOLDER_train}.
 *   <li>The folder's name ({@code ogbn-arxiv}, {@code ogbn_arxiv} or {@code arxiv}) decides by
 *       OGB's rule whether reverse edges are added. For any other name, set {@code undirected}.
 *       Only missing reverse edges are added, whereas OGB doubles every edge.
 *   <li>Pickled link splits (a notice), the binary {@code data.npz} layout (an error) and {@code
 *       mapping/} are not read.
 * </ul>
 *
 * <h2>DGL's .bin</h2>
 *
 * <p>Version 2 files of {@code dgl.save_graphs}: homogeneous or typed; COO, CSR or CSC; int32 or
 * int64 ids. {@code _N} and {@code _E} become {@code node} and {@code edge}, and columns keep their
 * names. Several graphs, or any labels, make a list. Heap use grows with the number of graphs:
 * 100,000 small ones fit in 512 MiB.
 *
 * <h2>DGL's CSV dataset</h2>
 *
 * <p>{@code meta.yaml}, or its folder. {@code _V} and {@code _E} become {@code node} and {@code
 * edge}. Nodes are numbered by sorted id, as in DGL. {@code feat} becomes {@code x} or {@code
 * edge_attr}, and {@code label} becomes {@code y}. Other columns keep their names. Lists, also of
 * integers or booleans, become float32 vectors. Several values of {@code graph_id}, or {@code
 * graph_data}, make a list, in the order of {@code graph_data} or else by id.
 *
 * <h2>GraphBolt</h2>
 *
 * <p>A folder with {@code metadata.yaml}, typed or not, with CSV or NumPy edges, and NumPy features
 * that keep their names. A node task's sets become {@code train}, {@code val} and {@code test}, and
 * its labels {@code y}, with -1 or NaN for nodes in no set. Later tasks get the prefixes {@code
 * task1_}, {@code task2_} and so on. Sets of links are skipped with a notice. {@code torch} files
 * and preprocessed datasets are refused.
 *
 * <h2>Neo4j and Neptune</h2>
 *
 * <p>Neo4j's import data is a folder of CSV or TSV files, or one relationship file. {@code
 * NAME_header.csv} is the header of the files whose names start with {@code NAME}.
 *
 * <ul>
 *   <li>A node's type is its id space, else its first label, else {@code node}. {@code :LABEL}
 *       becomes the category {@code labels}.
 *   <li>{@code :TYPE}, or else the file's name, names the relation. Relations that share a file and
 *       node types share their columns.
 *   <li>Numbers and booleans keep their types. Where files disagree, the type that holds them all
 *       is used. Numeric arrays and {@code vector} become vectors, and the rest is text. {@code
 *       :IGNORE} is skipped. Composite ids are not read.
 *   <li>Dates may have any ISO 8601 form. Their zone is their own, else that of <code>
 *       datetime{timezone:...}</code>, else UTC.
 * </ul>
 *
 * <p>Neptune's Gremlin CSV is a folder of vertex and edge files, or one edge file, with the same
 * rules. A vertex's first {@code ~label} is its type, an edge's {@code ~label} is its relation, and
 * an edge's {@code ~id} is skipped.
 *
 * <h2>Matrix Market</h2>
 *
 * <p>{@code .mtx} or {@code .mtx.gz}: coordinate or array; real, integer or pattern; general,
 * symmetric or skew-symmetric. Entry (i, j) is an edge from i - 1 to j - 1 with a {@code weight}.
 * Mirrored entries follow the listed edges. An array's zeros make no edge. A matrix that is not
 * square gives the relation {@code row:edge:column}.
 *
 * <h2>NumPy</h2>
 *
 * <p>A folder of {@code .npy} arrays, or the same arrays in one {@code .npz}:
 *
 * <pre>
 * edge_index                  edges, of shape (2, edges) with sources first, or (edges, 2)
 * edge_NAME                   an edge column
 * NAME                        a node column, such as x or y
 * NAME_idx                    a split, as ids or a mask
 * edge_index__SRC__REL__DST   a relation's edges
 * NAME__SRC__REL__DST         a relation's column
 * NAME__TYPE, NAME_idx__TYPE  a node type's column or split
 * node_ptr, edge_ptr          a list of homogeneous graphs, each with node ids from 0; splits,
 *                             and arrays with a row per graph, then belong to the graphs
 * </pre>
 *
 * <p>A folder's optional {@code meta.json} may give {@code num_nodes} (one number, or one per
 * type), {@code edge_types} (their order) and {@code target} (the type of arrays that name none).
 * With no count, a type has as many nodes as its arrays have rows, or else its largest id + 1. Text
 * and any byte order or memory order are read. Object, complex, date and structured arrays are
 * refused.
 *
 * <p>An {@code .npz} may also be:
 *
 * <ul>
 *   <li>A matrix of {@code scipy.sparse.save_npz}. Entry (i, j) is an edge from i to j with a
 *       {@code weight}.
 *   <li>A citation graph, with edges in {@code adj_*}, {@code x} in {@code attr_matrix} or {@code
 *       attr_*} (made dense), and {@code y} in {@code labels}.
 *   <li>The arrays {@code edges}, {@code node_features} and {@code node_labels}, undirected by
 *       default. The first rows of {@code train_masks}, {@code val_masks} and {@code test_masks}
 *       are the splits {@code train}, {@code val} and {@code test}, the second rows {@code
 *       split1_train} and so on.
 * </ul>
 *
 * <h2>Zip archives</h2>
 *
 * <p>A {@code .zip} is read as the one dataset or table inside it, ignoring enclosing folders and
 * READMEs. Seed tables and key files may be zipped too. It is unpacked beside the store while the
 * import runs, and may have 10,000 entries, 16 levels, and 1 GiB or 200 times its own size,
 * whichever is more. A path that leads out of the archive, in an entry or a description, is
 * refused, and so is a nested archive.
 */
@NullMarked
package io.graphflux.files;

import org.jspecify.annotations.NullMarked;
