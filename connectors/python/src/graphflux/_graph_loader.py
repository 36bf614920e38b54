"""PyG's DataLoader, for lists of graphs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ._collation import Collation
from ._contents import is_graph
from ._engine import Engine
from ._errors import Unfit
from ._graph_list import is_collated
from ._loader import Collate, Loader, named_arguments
from ._names import Names
from ._options import DEFAULT_BATCH_SIZE, Options
from ._output import device_of
from ._pyg import pyg_loader
from ._recipe import Recipe, Request
from ._source import is_in_memory

_READ_ONCE = "Pass list(dataset) to read each graph once."

# PyG's transforms that give the same graph each time.
_FIXED_TRANSFORMS = frozenset(
    "AddRemainingSelfLoops AddSelfLoops Cartesian Center Constant Distance FaceToEdge GCNNorm "  # noqa: SIM905
    "LocalDegreeProfile NormalizeFeatures NormalizeScale OneHotDegree RemoveSelfLoops TargetIndegree "
    "ToUndirected".split()
)


class _CollateGraphs(Collate):
    """Of data in memory, torch passes it the graphs and not their indices, and PyG joins those."""

    def _batch(self, items: Any) -> Any:
        options, arguments = self.engine.options, self.engine.arguments
        if self.engine.opened.source.original is None:
            return super()._batch(items)
        if options.columns is not None or options.features:
            raise ValueError(
                "collate_fn takes no columns= or features=. Leave those out, or loop over the loader."
            )
        from torch_geometric.data import Batch

        batch = Batch.from_data_list(items, arguments["follow_batch"], arguments["exclude_keys"])
        return batch if options.device is None else batch.to(options.device)


class DataLoader(Loader, pyg_loader("DataLoader")):  # type: ignore[misc]
    """Batches whole graphs, as torch_geometric.loader.DataLoader does.

    `dataset` is also the path of a store with a list of graphs, workers' addresses, or Workers. The keyword
    `split` picks a split of a store, and `transform` changes each batch. Further keywords are as for
    NeighborLoader, without the keys of a plan.
    """

    _KEYWORDS = ("split", "transform")
    _COLLATE = _CollateGraphs

    transform: Callable[[Any], Any] | None = None
    _had_changed = False

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = DEFAULT_BATCH_SIZE,
        shuffle: bool | None = False,
        follow_batch: Sequence[str] | None = None,
        exclude_keys: Sequence[str] | None = None,
        **kwargs: Any,
    ) -> None:
        if isinstance(dataset, range) and isinstance(kwargs.get("collate_fn"), Collate):
            dataset = kwargs["collate_fn"].engine.data  # A store's loader is made anew.
        self._start(named_arguments(locals()), kwargs)

    def _dataset(self, engine: Engine) -> Any:
        return engine.data if is_in_memory(engine.data) else super()._dataset(engine)

    def __len__(self) -> int:
        if (
            self._engine is not None
            and self._engine.options.world_size is None
            and self._engine.opened.source.original is not None
        ):
            return len(self.batch_sampler)  # The list may have grown since the last pass.
        return super().__len__()

    def _follow(self, engine: Engine) -> None:
        has_changed = engine.follow(engine.data)
        if has_changed and self._had_changed and not self._own_keywords():
            raise Unfit("its graphs change between passes")
        self._had_changed = has_changed

    @staticmethod
    def _describe(
        dataset: Any, options: Options, *, follow_batch: Any, exclude_keys: Any, split: str = "all"
    ) -> Request:
        graphs = _graphs(dataset) if is_in_memory(dataset) else dataset
        if isinstance(graphs, list | tuple) and is_in_memory(dataset):
            _check_same_attributes(graphs)

        def recipe_for(names: Names) -> Recipe:
            original = names.source.original
            if original is None and "graph_list" not in names.source.info:
                raise ValueError("The store holds one graph, not a list. Use graphflux.NeighborLoader.")
            if original is not None and split.lower() != "all":
                raise ValueError("split is for a store. Pass the graphs of that split as the dataset.")
            stores = () if original is None else original[0].stores
            for store in stores[len(stores) > 1 :]:
                if not isinstance(store._key, tuple) and (not store.can_infer_num_nodes or "ptr" in store):
                    raise Unfit(
                        "its graphs have no known number of nodes, or are batches", "Set their num_nodes."
                    )
            collation = Collation(names, follow_batch or (), exclude_keys or (), options.columns)
            return Recipe(
                plan={"graphs": True, "seeds": split, "columns": collation.columns()},
                convert=collation.convert,
                template=collation.template,
                count=names.split_size("", split, "split") if original is None else len(original),
                device=device_of(value for store in stores for value in store.values()),
            )

        return Request(graphs, recipe_for, watched=_graphs)


def _graphs(dataset: Any) -> Any:
    """A list or an InMemoryDataset with the dataset's graphs, if they can be read once for all passes."""
    from torch.utils.data import Subset

    if type(dataset) is Subset:
        whole, indices = _graphs(dataset.dataset), [int(index) for index in dataset.indices]
        return whole.index_select(indices) if is_collated(whole) else [whole[index] for index in indices]
    if is_graph(dataset) and "ptr" not in dataset.stores[0]:
        raise TypeError("DataLoader takes a list of graphs. For one graph, use graphflux.NeighborLoader.")
    if type(dataset) in (list, tuple):
        return dataset
    if not is_collated(dataset):
        raise Unfit(f"{type(dataset).__name__} makes its items when they are asked for", _READ_ONCE)
    if not _is_fixed(dataset.transform):
        raise Unfit("the dataset's transform may give other graphs each time", _READ_ONCE)
    return dataset


def _is_fixed(transform: Any) -> bool:
    kind = type(transform)
    if not kind.__module__.startswith("torch_geometric."):
        return transform is None
    if kind.__name__ == "Compose":
        return all(map(_is_fixed, transform.transforms))
    return kind.__name__ in _FIXED_TRANSFORMS


def _check_same_attributes(graphs: Sequence[Any]) -> None:
    """PyG takes those of each batch's first graph."""
    names: dict[Any, Any] = {}
    for place, graph in enumerate(graphs):
        for store in getattr(graph, "stores", ()):
            own = store._mapping.keys()
            if (own or store._key is None) and names.setdefault(store._key, own) != own:
                raise Unfit(f"graph {place} has other attributes than those before it", "Give all the same.")
