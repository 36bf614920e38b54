"""PyG's DataLoader, for lists of graphs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ._collation import Collation
from ._loader import Loader, Recipe
from ._names import Names
from ._options import DEFAULT_BATCH_SIZE, Options
from ._output import device_of

_TRANSFORM_PROBES = 16


class DataLoader(Loader):
    """Batches whole graphs, as torch_geometric.loader.DataLoader does.

    `dataset` is a sequence or Dataset of graphs, the path of a store with a list of graphs, workers'
    addresses, or Workers. `split` picks a split of a store, and `transform` changes each batch. Further
    keywords are as for NeighborLoader.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int = DEFAULT_BATCH_SIZE,
        shuffle: bool | None = False,
        follow_batch: Sequence[str] | None = None,
        exclude_keys: Sequence[str] | None = None,
        *,
        split: str = "all",
        transform: Callable[[Any], Any] | None = None,
        **kwargs: Any,
    ) -> None:
        options = Options.of("DataLoader", batch_size=batch_size, shuffle=shuffle, **kwargs)
        if hasattr(dataset, "stores"):
            raise TypeError("DataLoader takes a list of graphs. For one graph, use graphflux.NeighborLoader.")
        _refuse_random_transform(dataset)
        self.follow_batch = follow_batch
        self.exclude_keys = exclude_keys

        def recipe_for(names: Names) -> Recipe:
            if "graph_list" not in names.source.info:
                raise ValueError("The store holds one graph, not a list. Use graphflux.NeighborLoader.")
            count = names.split_size("", split, "split")
            collation = Collation(names, follow_batch or (), exclude_keys or (), options.columns)
            stores = () if names.source.original is None else dataset[0].stores
            return Recipe(
                plan={"graphs": True, "seeds": split, "columns": collation.columns()},
                seed_table=None,
                convert=collation.convert,
                template=collation.template,
                dataset=range(count) if names.source.original is None else dataset,
                device=device_of(value for store in stores for value in store.values()),
            )

        super().__init__(dataset, options, transform, recipe_for)


def _refuse_random_transform(dataset: Any) -> None:
    """A Dataset's transform runs once, when the store is written, which would freeze an augmentation."""
    if getattr(dataset, "transform", None) is None:
        return
    import torch

    for place in range(min(len(dataset), _TRANSFORM_PROBES)):
        for one, other in zip(dataset[place].stores, dataset[place].stores, strict=True):
            for name, value in one.items():
                if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
                    continue
                again = other.get(name)
                if again is None or not torch.equal(value.nan_to_num(), again.nan_to_num()):
                    raise ValueError(
                        f"The dataset's transform gives another {name!r} each time, but the graphs are stored"
                        " once. Pass it to the loader as transform=, which runs on each batch."
                    )
