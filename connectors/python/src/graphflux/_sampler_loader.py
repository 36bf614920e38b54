"""A loader for any sampler that a worker has."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._local import Jars
from ._node_loader import NodeLoader
from ._options import Options
from ._sampling import Sampling


class SamplerLoader(NodeLoader):
    """Samples around seed nodes with the sampler of this name: saint, shadow, hgt, parts, walk or your own.

    A batch has the sampler's fields on its nodes and edges, and the sampler's extras on the object itself.
    In `sampler_options`, "column" names an attribute, a triple an edge type, and a dictionary gives an
    option for each node type. `sampler_jars` holds further samplers for a worker that the loader starts.
    All else is as for NeighborLoader, and what the sampler does not take is an error.
    """

    def __init__(
        self,
        data: Any,
        sampler: str,
        sampler_options: Mapping[str, Any] | None = None,
        input_nodes: Any = None,
        *,
        num_neighbors: Any = None,
        sampler_jars: Jars | None = None,
        input_time: Any = None,
        input_id: Any = None,
        replace: bool = False,
        subgraph_type: Any = None,
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Any], Any] | None = None,
        inclusive: bool = True,
        time_window: int | str | None = None,
        as_of: int | str | None = None,
        visible: str | Sequence[str] | None = None,
        labor: bool = False,
        known_at: Mapping[str, str] | None = None,
        show_labels: bool = True,
        show_undated: bool | None = None,
        past_split_end: bool = False,
        **kwargs: Any,
    ) -> None:
        if not isinstance(sampler, str):
            raise TypeError(f"sampler is a name, such as 'saint', and no {type(sampler).__name__}.")
        if not isinstance(sampler_options, Mapping | None):
            raise TypeError("sampler_options is a dictionary, such as {'walk_length': 4}.")
        options = Options.of("SamplerLoader", **kwargs)
        sampling = Sampling(
            num_neighbors=options.settings.fanout if num_neighbors is None else num_neighbors,
            replace=replace,
            subgraph_type="directional" if subgraph_type is None else subgraph_type,
            directed=True,
            disjoint=disjoint,
            temporal_strategy=temporal_strategy,
            time_attr=time_attr,
            weight_attr=weight_attr,
            inclusive=inclusive,
            time_window=time_window,
            as_of=as_of,
            visible=visible,
            labor=labor,
            known_at=known_at,
            show_labels=show_labels,
            show_undated=show_undated,
            past_split_end=past_split_end,
            sampler=sampler,
            sampler_options=sampler_options or {},
        )
        super().__init__(data, options, transform, sampling, input_nodes, input_time, input_id, sampler_jars)
        # A plan cannot tell "directional" from its default, so the worker does not refuse it.
        is_directional = self._stream._fleet.pinned.schema.edge_order == "hop"
        if subgraph_type is not None and sampling.subgraph == "directional" and not is_directional:
            self.close()
            raise ValueError(f"subgraph_type: The sampler {sampler} does not take it. Leave it out.")
