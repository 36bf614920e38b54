"""The base class of all loaders: a torch DataLoader that runs on the engine, or falls back to PyG."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar

from ._as_made import FirstEdges, snapshot
from ._contents import is_graph
from ._engine import Engine
from ._errors import NeedsEngine, Unfit
from ._options import OF_TORCH, Options, check_keywords
from ._output import has_pyg
from ._pyg import say_once, torch_loader
from ._recipe import Describe
from ._source import is_in_memory

_L = TypeVar("_L", bound="Loader")

_OF_A_STATE = ("state_dict", "load_state_dict")
_OF_THE_ENGINE = (*_OF_A_STATE, "set_epoch", "notices", "commit", "sampled_on")
_PYG_HOOKS = ("collate_fn", "filter_fn", "_collate", "__collate__", "_sample_nodes", "_get_iterator")
_PYG_OBJECTS = ("neighbor_sampler", "transform_sampler_output", "custom_cls")
# The engine always gathers, and sorts what it needs.
_IDLE = (*_PYG_OBJECTS, "filter_per_worker", "is_sorted")
_PYG_INTERNALS = ("node_sampler", "link_sampler", "input_data", "adj", "adj_t", "edge_index", "num_nodes")


class Collate:
    """A loader's collate_fn, which is all that Accelerate and ZipLoader keep of it.

    Lightning and Ignite pass it on when they make a loader anew, so it carries the keywords that they do
    not know of.
    """

    def __init__(self, engine: Engine, transform: Callable[[Any], Any] | None, own: dict[str, Any]) -> None:
        self.engine, self.transform, self.keywords = engine, transform, own

    def __call__(self, items: Any) -> Any:
        self.engine.options.check_no_order("collate_fn")
        batch = self._batch(items)
        return batch if self.transform is None else self.transform(batch)

    def _batch(self, indices: Any) -> Any:
        self.engine.follow(self.engine.data, by_bytes=False)
        return self.engine.one(indices)


class _Pass:
    def __init__(self, loader: Loader, batches: Iterator[Any]) -> None:
        self._loader, self._batches = loader, batches

    def __iter__(self) -> _Pass:
        return self

    def __len__(self) -> int:
        return len(self._loader)

    def __next__(self) -> Any:
        batch, transform = next(self._batches), vars(self._loader).get("transform")
        return batch if transform is None else transform(batch)


class Loader(torch_loader()):  # type: ignore[misc]
    """An iterable of batches. Each pass is the next epoch. One that is dropped closes itself.

    With the engine it also has state_dict, load_state_dict, set_epoch, notices, commit and sampled_on.
    """

    _describe: ClassVar[Describe]
    _KEYWORDS: ClassVar[tuple[str, ...]] = ()  # Those of ours that `_describe` takes.
    _PYG_KEYWORDS: ClassVar[tuple[str, ...]] = ()  # Those that PyG's class takes and does not name.
    _COLLATE: ClassVar[type[Collate]] = Collate
    _KEEPS_EDGES: ClassVar[bool] = False  # Whether PyG's class reads them only when it is made.

    _engine: Engine | None = None
    _collate_fn: Collate | None = None
    _unfit = Unfit("it has not been made")

    def _start(self, named: dict[str, Any], keywords: dict[str, Any]) -> None:
        """`named` are the arguments that PyG's class names, with the data first."""
        former = keywords.pop("collate_fn", None)
        keywords.pop("dataset", None)
        if isinstance(former, Collate):
            keywords = former.keywords | keywords
        check_keywords(type(self).__name__, keywords, (*self._KEYWORDS, *self._PYG_KEYWORDS))
        keywords = {name: value for name, value in keywords.items() if value is not None or name in OF_TORCH}
        self._named, self._keywords = named, keywords
        try:
            self._start_engine(named | keywords, isinstance(former, Collate))
        except Unfit as unfit:
            self._hand_over(unfit)

    def _start_engine(self, given: dict[str, Any], is_made_anew: bool) -> None:
        self._check_fit(given)
        own = {name: value for name, value in self._keywords.items() if name not in OF_TORCH}
        of_torch = {name: value for name, value in given.items() if name in OF_TORCH}
        options = Options.of(given, is_made_anew)
        data, *_ = given.values()
        arguments = {name: given[name] for name in [*given][1:] if not (Options.takes(name) or name in _IDLE)}
        transform = arguments.pop("transform", None)
        # The engine reads them again whenever the data has changed.
        arguments = {name: snapshot(value) for name, value in arguments.items()}
        edges = FirstEdges(data) if self._KEEPS_EDGES and is_graph(data) else None
        engine = Engine(type(self)._describe, data, options, arguments, edges)
        self._collate_fn = self._COLLATE(engine, transform, own)
        dataset = self._dataset(engine)
        torch_loader().__init__(
            self, dataset, collate_fn=self._collate_fn, **options.for_torch(of_torch, dataset)
        )
        # Whoever makes a loader anew reads its arguments from these.
        self.__dict__.update(
            {name: self._named[name] for name in self._named.keys() - {"dataset", *OF_TORCH}}
        )
        if transform is not None:
            self.transform = transform
        self._engine = engine

    def _check_fit(self, given: dict[str, Any]) -> None:
        for name in _PYG_OBJECTS:
            if given.get(name) is not None:
                raise Unfit(f"it has a {name}", "Leave that out, and change each batch with transform=.")
        if given.get("batch_size", 1) is None and given.get("batch_sampler") is None:
            raise Unfit("batch_size is None", "Pass a whole number.")
        for kind in type(self).__mro__:
            if kind.__module__.partition(".")[0] not in ("graphflux", "torch_geometric", "torch"):
                for hook in vars(kind).keys() & _PYG_HOOKS:
                    raise Unfit(f"{kind.__name__} has its own {hook}", "Change each batch with transform=.")

    def _dataset(self, engine: Engine) -> Any:
        return range(engine.opened.recipe.count)

    def _hand_over(self, unfit: Unfit) -> None:
        """Becomes PyG's own loader, unless something that was asked for needs the engine."""
        first = next(iter(self._named))
        named = self._named | {
            name: vars(self)[name] for name in self._named.keys() & vars(self) & {first, "transform"}
        }
        if (engine := self._engine) is not None:
            named |= {name: engine.arguments[name] for name in named.keys() & engine.arguments}
            named[first] = engine.seen(named[first])
        if not has_pyg() or not is_in_memory(named[first]) or not self._has_pyg_class():
            raise unfit
        for name in self._own_keywords():
            raise ValueError(
                f"{name}= needs GraphFlux's engine, which cannot serve this loader, since {unfit.reason}."
                f" {unfit.advice} Or leave {name} out, and PyG's own code makes the batches."
            ) from None
        self.__dict__.pop("_DataLoader__initialized", None)
        self.__dict__.pop("collate_fn", None)
        self._engine, self._collate_fn, self._unfit = None, None, Unfit(unfit.reason, unfit.advice)
        super().__init__(**named, **self._keywords)
        say_once(type(self).__name__, unfit.reason)

    def _own_keywords(self) -> list[str]:
        """Those that were given, and that PyG's class lacks."""
        return [name for name in self._keywords if name not in (*OF_TORCH, *self._PYG_KEYWORDS)]

    def _has_pyg_class(self) -> bool:
        return any(kind.__module__.startswith("torch_geometric.") for kind in type(self).__mro__)

    @property
    def uses_engine(self) -> bool:
        """Whether GraphFlux makes the batches, and not PyG's own code."""
        return self._engine is not None

    def __getattr__(self, name: str) -> Any:
        engine = self._engine
        if name in _OF_THE_ENGINE and engine is None:
            raise NeedsEngine(
                f"{name} needs GraphFlux's engine, which cannot serve this loader, since"
                f" {self._unfit.reason}. {self._unfit.advice}".strip()
            )
        if name in _OF_A_STATE and engine is not None and engine.options.has_sampler:
            raise NeedsEngine(
                f"{name} needs the engine to choose the seeds, and here a sampler does. Pass shuffle=,"
                " seed_weight=, balance=, or rank= and world_size= in its place."
            )
        if name in _OF_THE_ENGINE:
            return getattr(engine, name)
        if name in _PYG_INTERNALS and engine is not None:
            try:
                self._hand_over(Unfit(f"its {name} is used"))
            except ValueError as error:
                raise NeedsEngine(*error.args) from None
            return getattr(self, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __len__(self) -> int:
        """The batches that this rank gets in an epoch."""
        if self._engine is None or self._engine.options.has_sampler or self._engine.opened.recipe.seeds_of:
            return int(super().__len__())
        return len(self._engine.opened.stream)

    def __iter__(self) -> Iterator[Any]:
        if self._engine is not None and self.collate_fn is self._collate_fn:
            try:
                self._follow(self._engine)
            except Unfit as unfit:
                self._hand_over(unfit)
        engine = self._engine
        if engine is None or self.collate_fn is not self._collate_fn:
            return super().__iter__()  # type: ignore[no-any-return]
        is_chosen = engine.options.has_sampler or engine.opened.recipe.seeds_of
        return _Pass(self, engine.start_pass(self.batch_sampler if is_chosen else None))

    def _follow(self, engine: Engine) -> None:
        engine.follow(getattr(self, next(iter(self._named))))

    def close(self) -> None:
        """Stops fetching, and lets go of the worker's copy of the data. Batches stay valid."""
        if self._engine is not None:
            self._engine.close()

    def __enter__(self: _L) -> _L:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class SeedLoader(Loader):
    """What PyG's NodeLoader and LinkLoader add. The engine's batches need no filter_fn."""

    _PYG_KEYWORDS = ("input_id", "custom_cls")
    _KEEPS_EDGES = True

    def _start_engine(self, given: dict[str, Any], is_made_anew: bool) -> None:
        super()._start_engine(given, is_made_anew)
        self.filter_per_worker = given.get("filter_per_worker") is not False

    def __call__(self, index: Any) -> Any:
        """The batch of the seeds at these places."""
        if self._engine is None:
            return super().__call__(index)
        self._collate_fn.transform = vars(self).get("transform")  # type: ignore[union-attr]
        self._engine.follow(self.data, by_bytes=False)
        return self.collate_fn(index)

    def filter_fn(self, out: Any) -> Any:
        return super().filter_fn(out) if self._engine is None else out

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def check_graph(data: Any) -> None:
    """Refuses what is neither one graph in memory, nor a store, nor workers."""
    if not is_in_memory(data) or is_graph(data):
        return
    if isinstance(data, tuple) and len(data) == 2 and hasattr(data[1], "get_all_edge_attrs"):
        raise Unfit(
            "its data is a FeatureStore and a GraphStore", "Pass a graph, and features= for its rows."
        )
    raise TypeError(
        f"Sampling takes one graph, a store's path or workers, not a {type(data).__name__}. For a list of"
        " graphs, use graphflux.DataLoader."
    )


def named_arguments(variables: dict[str, Any]) -> dict[str, Any]:
    """The arguments that a constructor names, from its locals()."""
    return {name: value for name, value in variables.items() if name not in ("self", "kwargs", "__class__")}
