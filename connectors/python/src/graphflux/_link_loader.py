"""PyG's LinkNeighborLoader."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._link_seeds import LinkSeeds
from ._loader import Loader, Recipe
from ._names import Names
from ._negatives import Negatives
from ._options import Options
from ._sampling import Sampling
from ._subgraphs import Subgraphs


class LinkNeighborLoader(Loader):
    """Samples around seed links and their negatives, as torch_geometric.loader.LinkNeighborLoader does.

    The arguments up to `input_id` are PyG's. On a store `edge_label_index` may also name a split, and
    `edge_label` an attribute of the links. Those after it are the keys of a plan, with defaults that give
    PyG's behaviour: keep_supervision=False hides the links to be predicted, unchecked_negatives=False
    draws no real edge as a negative, and negative_pairs=False lets a negative keep its link's source.
    `negative_weight` names an attribute of the destinations by which negatives are drawn, and
    `edge_label_index` may be a list of edge types, or of such types with one split.
    `data` and further keywords are as for NeighborLoader.
    """

    def __init__(
        self,
        data: Any,
        num_neighbors: Any,
        edge_label_index: Any = None,
        edge_label: Any = None,
        edge_label_time: Any = None,
        replace: bool = False,
        subgraph_type: Any = "directional",
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        neg_sampling: Any = None,
        neg_sampling_ratio: float | None = None,
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Any], Any] | None = None,
        transform_sampler_output: None = None,
        is_sorted: bool = False,  # A promise that spares PyG a sort. The store is sorted either way.
        filter_per_worker: bool | None = None,
        neighbor_sampler: None = None,
        directed: bool = True,
        *,
        input_id: Any = None,
        keep_supervision: bool = True,
        reverse: Any = None,
        unchecked_negatives: bool = True,
        negative_pairs: bool | None = None,
        negatives_by_degree: bool = False,
        negative_weight: str | None = None,
        future_negatives: bool = False,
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
        options = Options.of(
            "LinkNeighborLoader",
            transform_sampler_output=transform_sampler_output,
            filter_per_worker=filter_per_worker,
            neighbor_sampler=neighbor_sampler,
            **kwargs,
        )
        sampling = Sampling(
            num_neighbors=options.num_neighbors(num_neighbors),
            replace=replace,
            subgraph_type=subgraph_type,
            directed=directed,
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
        )
        if edge_label_time is not None and time_attr is None:
            raise ValueError("edge_label_time needs time_attr, the attribute that holds the graph's times.")
        if not isinstance(negative_weight, str | None):
            raise TypeError("negative_weight is the name of an attribute of the destinations' type.")
        negatives = Negatives.of(neg_sampling, neg_sampling_ratio)
        rules: dict[str, Any] = {"keep_supervision": bool(keep_supervision)}
        if negatives is not None:
            if negatives.mode == "triplet" and edge_label is not None:
                raise ValueError("Triplets have no edge_label. Leave it out, or use binary negatives.")
            if negative_pairs is None:
                negative_pairs = negatives.mode == "binary" and not negatives_by_degree
            rules.update(
                negatives=negatives.per_link,
                negative_mode=negatives.mode,
                negative_pairs=bool(negative_pairs),
                unchecked_negatives=bool(unchecked_negatives),
                negatives_by_degree=bool(negatives_by_degree),
                future_negatives=bool(future_negatives),
            )
        elif (
            negative_pairs is not None
            or negative_weight is not None
            or negatives_by_degree
            or future_negatives
            or not unchecked_negatives
        ):
            raise ValueError(
                "A rule for negatives needs negatives. Pass neg_sampling, or leave the rule out."
            )
        self.data = data

        def recipe_for(names: Names) -> Recipe:
            subgraphs = Subgraphs(names, sampling.subgraph, options.columns)
            seeds = LinkSeeds(
                names,
                edge_label_index,
                edge_label,
                edge_label_time,
                input_id,
                negatives,
                not unchecked_negatives,
            )
            plan = {**sampling.plan(names), **seeds.plan, **rules}
            plan["columns"] = sorted({*subgraphs.columns(), *seeds.label_columns})
            if negative_weight is not None:
                plan["negative_weight"] = names.column(negative_weight, "negative_weight")
            if reverse is not None:
                plan["reverse"] = ":".join(names.relation(reverse, "reverse"))
            return Recipe(
                plan=plan,
                seed_table=seeds.table,
                convert=lambda batch: seeds.add_to(subgraphs.convert(batch), batch),
                template=subgraphs.template,
                dataset=range(seeds.count),
                device=subgraphs.device(),
            )

        in_place = ("nodes",) if isinstance(edge_label, str) else sampling.in_place
        needed = [*sampling.columns_needed, *([] if negative_weight is None else [negative_weight])]
        super().__init__(data, options, transform, recipe_for, needed, in_place)
