"""PyG's LinkNeighborLoader."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from ._link_seeds import LinkSeeds, with_seed_relation
from ._loader import SeedLoader, check_graph, named_arguments
from ._names import Names
from ._negatives import Negatives
from ._options import Options
from ._pyg import pyg_loader
from ._recipe import Recipe, Request
from ._sampling import RULES, Sampling
from ._subgraphs import Subgraphs


@dataclass(frozen=True)
class _Rules:
    """The keys of a plan for links, with the defaults that give PyG's behaviour."""

    keep_supervision: bool = True
    reverse: Any = None
    unchecked_negatives: bool = True
    negative_pairs: bool | None = None
    negatives_by_degree: bool = False
    negative_weight: str | None = None
    future_negatives: bool = False

    def check(self, negatives: Negatives | None) -> None:
        if not isinstance(self.negative_weight, str | None):
            raise TypeError("negative_weight is the name of an attribute of the destinations' type.")
        if negatives is None and self != _Rules(self.keep_supervision, self.reverse):
            raise ValueError(
                "A rule for negatives needs negatives. Pass neg_sampling, or leave the rule out."
            )

    def plan(self, names: Names, negatives: Negatives | None) -> dict[str, Any]:
        plan: dict[str, Any] = {"keep_supervision": bool(self.keep_supervision)}
        if negatives is not None:
            in_pairs = negatives.mode == "binary" and not self.negatives_by_degree
            plan.update(
                negatives=negatives.per_link,
                negative_mode=negatives.mode,
                negative_pairs=bool(in_pairs if self.negative_pairs is None else self.negative_pairs),
                unchecked_negatives=bool(self.unchecked_negatives),
                negatives_by_degree=bool(self.negatives_by_degree),
                future_negatives=bool(self.future_negatives),
            )
        if self.negative_weight is not None:
            plan["negative_weight"] = names.column(self.negative_weight, "negative_weight")
        if self.reverse is not None:
            plan["reverse"] = ":".join(names.relation(self.reverse, "reverse"))
        return plan


_LINK_RULES = tuple(field.name for field in fields(_Rules))


class LinkNeighborLoader(SeedLoader, pyg_loader("LinkNeighborLoader")):  # type: ignore[misc]
    """Samples around seed links and their negatives, as torch_geometric.loader.LinkNeighborLoader does.

    On a store `edge_label_index` may also name a split, and `edge_label` an attribute of the links.
    `edge_label_index` may be a list of edge types too, or of such types with one split. `data` and the
    keywords are as for NeighborLoader, and these are added: keep_supervision=False hides the links to be
    predicted, also in `reverse`; unchecked_negatives=False draws no real edge as a negative;
    negative_pairs=False lets a negative keep its link's source; `negative_weight` names an attribute of the
    destinations by which negatives are drawn; negatives_by_degree; and future_negatives.
    """

    _KEYWORDS = (*RULES, *_LINK_RULES)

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
        transform_sampler_output: Callable[[Any], Any] | None = None,
        is_sorted: bool = False,
        filter_per_worker: bool | None = None,
        neighbor_sampler: Any = None,
        directed: bool = True,
        **kwargs: Any,
    ) -> None:
        self._start(named_arguments(locals()), kwargs)

    @staticmethod
    def _describe(
        data: Any,
        options: Options,
        *,
        edge_label_index: Any,
        edge_label: Any,
        edge_label_time: Any,
        neg_sampling: Any,
        neg_sampling_ratio: float | None,
        input_id: Any = None,
        **drawn: Any,
    ) -> Request:
        check_graph(data)
        rules = _Rules(**{name: drawn.pop(name) for name in _LINK_RULES if name in drawn})
        sampling = Sampling(**drawn | {"num_neighbors": options.num_neighbors(drawn["num_neighbors"])})
        _check_times(edge_label_time, sampling, rules)
        negatives = Negatives.of(neg_sampling, neg_sampling_ratio)
        if negatives is not None and negatives.mode == "triplet" and edge_label is not None:
            raise ValueError("Triplets have no edge_label. Leave it out, or use binary negatives.")
        rules.check(negatives)

        def recipe_for(names: Names) -> Recipe:
            subgraphs = Subgraphs(names, sampling.subgraph, options.columns)
            checked = not rules.unchecked_negatives
            seeds = LinkSeeds(
                names, edge_label_index, edge_label, edge_label_time, input_id, negatives, checked
            )
            plan = {**sampling.plan(names), **seeds.plan, **rules.plan(names, negatives)}
            return Recipe(
                plan=plan | {"columns": sorted({*subgraphs.columns(), *seeds.label_columns})},
                seed_table=seeds.table,
                convert=lambda batch: seeds.add_to(subgraphs.convert(batch), batch),
                template=subgraphs.template,
                count=seeds.count,
                device=subgraphs.device(),
            )

        return Request(
            with_seed_relation(data, edge_label_index),
            recipe_for,
            [*sampling.columns_needed, *filter(None, [rules.negative_weight])],
            ("nodes",) if isinstance(edge_label, str) else sampling.in_place,
        )


def _check_times(edge_label_time: Any, sampling: Sampling, rules: _Rules) -> None:
    if edge_label_time is not None and sampling.time_attr is None:
        raise ValueError(
            "'time_attr' is not set, and edge_label_time needs it. Name the attribute with the graph's times."
        )
    shows_itself = sampling.inclusive and rules.keep_supervision
    if edge_label_time is None and sampling.time_attr is not None and shows_itself:
        raise ValueError(
            "'edge_label_time' is not set, so each link would be among its own batch's edges. Pass it; or to"
            " use the links' own times, pass inclusive=False or keep_supervision=False."
        )
