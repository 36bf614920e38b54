"""Every name of torch_geometric.loader. Those that GraphFlux cannot speed up are PyG's own.

The data
--------
A loader takes a graph in memory, a store's path, ``"HOST:PORT"``, a list of those, or Workers. For the first
two it starts a worker. One JVM runs all such workers, and ends with the last process that uses it.

- The JVM holds one copy of equal data, until the last loader on it is closed or dropped. What exceeds half of
  the free memory goes to nameless files in TMPDIR.
- On Linux, processes with the same GRAPHFLUX_JOB share the JVM and its graphs, as a machine's DDP ranks do.
  The first loader sets that variable, from MASTER_ADDR and MASTER_PORT or else at random, and child processes
  inherit it. The JVM keeps the CPU affinity of the process that started it.
- A killed JVM is restarted, and the batches stay the same. It is an error if the data has changed meanwhile.
- The first run writes a class-data archive of 40 MB to ~/.cache/graphflux in the background, so that later
  runs start faster.

Attributes reach a batch in these ways:

- The worker gathers dense tensors and arrays with a row for each node or edge.
- Others with such rows stay in Python, and are indexed by n_id or e_id when you ask for the batch: lists, and
  tensors that are complex, sparse, on a GPU, or require a gradient.
- Attributes of the whole graph are passed on.
- In a list of graphs, PyG collates, at its own speed, those that it shifts or that are not dense tensors,
  such as ``face`` or a string.
- In a homogeneous store, an edge or graph column with a node column's name becomes edge_NAME or graph_NAME.
- A store's text comes as a list of strings, if ``columns`` names it.

Weighted seeds
--------------
``seed_weight`` draws an epoch's seeds in proportion to a weight, and ``balance`` draws each class equally
often. Either draws as many seeds as there are, with replacement and in random order, whatever ``shuffle`` is.
A class is an integer, and seeds with a negative one are never drawn. Pass:

- for node ids, a mask or all nodes of one type: an attribute's name, or a tensor with a row per seed;
- for pairs in ``edge_label_index``: a tensor with a row per pair, such as your ``edge_label``;
- for a split, an edge type's own edges, several types or DataLoader's graphs: an attribute's name.

Seeds of several types
----------------------
Pass a list as ``input_nodes`` or ``edge_label_index``: ``["user", "item"]``, a list of edge types, or pairs
with one split, such as ``[("user", "train"), ("item", "train")]``. Each batch mixes the types, and
``batch_size`` counts them together.

Each such node type then has its own batch_size and input_id, and each edge type its own input_id,
edge_label_index and edge_label. They may be empty. input_id counts within the type's own seeds. A tensor that
you pass as ``input_id`` or ``edge_label`` has the rows of each type in turn, in the list's order. Ids, masks,
pairs, your own times, triplets, ``reverse``, and an attribute's name as ``edge_label`` need seeds of one
type.

Devices
-------
On the CPU, features are views of the receive buffer, and a background thread widens indices to int64.
``transform`` always runs on your thread.

With ``device="cuda"``, a batch is copied from its page-locked buffer on a separate CUDA stream while your
step runs, and its ids are widened on the GPU. Your current stream waits for the copy, and your thread does
not. It takes one copy, or two if arrays made in Python do not fit into the same buffer. It needs only
NVIDIA's driver: libcuda.so.1, or the library that GRAPHFLUX_CUDA_DRIVER names.

- A batch's large tensors are views of one device buffer, and keep all of it alive. torch's memory statistics
  do not count it. Tensors under a quarter of the batch are copied out, so keeping ``batch.y`` keeps no
  features.
- The buffer is reused after the work of the stream that was current when you got the batch, and
  ``record_stream`` has no effect. If another stream uses a tensor, keep the tensor until the first stream has
  waited for that work.
- ``memory`` also limits the batches that wait on the GPU. Idle buffers stay until the loader is closed or
  dropped.

Features cached on the GPU
--------------------------
With a CUDA ``device``, rows of node attributes are cached on it, and workers send only the others. The
batches do not depend on the cache's size.

- Its size is ``device_memory``, or a third of what is free after your first three steps. That covers all
  loaders of the process on that GPU, and loaders on one graph version share rows. The logger ``graphflux``
  reports the size in a warning.
- It takes whole numeric attributes, smallest first, while they fit, and of the rest the rows that 32
  presampled batches use most. Each keeps its dtype.
- A background thread fills it, and batches come whole until then. One batch is first made with and without
  it, and a difference raises GraphFluxError.
- On a live graph the worker sends every row that has changed. A Follower refills the cache when most have.
- If the loader runs out of GPU memory, it caches fewer rows, and then stops copying batches ahead, with a
  warning for each. No room for one batch is an error. If your model runs out, lower ``device_memory``: torch
  cannot reclaim the cache.

Data that is already on the GPU
-------------------------------
After ``data.to("cuda", "x", "y")``, the neighbour loaders gather x and y from your tensors when you ask for a
batch, and never copy them to the host. Other fields stay on the CPU, as in PyG, unless you pass
``device="cuda"``, which copies them ahead.

The worker still needs a copy of edge_index, of ``time_attr`` and ``weight_attr``, of attributes that it must
hide, of edge attributes if the subgraph is bidirectional or ``edge_label`` names one, and of all of a
DataLoader's graphs. If any of those is on a GPU, the whole batch goes there.
"""

from __future__ import annotations

from typing import Any

import torch_geometric.loader as _pyg

from ._graph_loader import DataLoader as DataLoader
from ._link_loader import LinkNeighborLoader as LinkNeighborLoader
from ._node_loader import HGTLoader as HGTLoader
from ._node_loader import NeighborLoader as NeighborLoader
from ._subgraph_loaders import ClusterLoader as ClusterLoader
from ._subgraph_loaders import RandomNodeLoader as RandomNodeLoader
from ._walk_loaders import GraphSAINTRandomWalkSampler as GraphSAINTRandomWalkSampler
from ._walk_loaders import ShaDowKHopSampler as ShaDowKHopSampler

__all__ = list(_pyg.__all__)


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(_pyg, name)
