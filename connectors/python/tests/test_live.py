"""Followers, seeds on demand and loaders on live graphs, against real feeds and workers."""

import contextlib
import gc
import itertools
import json
import random
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from streaming import eventually, lines, worker
from torch_geometric.data import Data, HeteroData

from graphflux import (
    Follower,
    GraphFluxError,
    LinkNeighborLoader,
    NeighborLoader,
    OnDemand,
    Workers,
    _command,
)

TOKEN = "a-token-for-the-tests"
SEEDS, BATCHES, EARLY = 20, 30, 12
PLAN = ["--links=edge", "--negatives=1", f"--batch-size={SEEDS}", "--fanout=4,3", "--linger=600"]
_draw = random.Random(8).randrange
EVENTS = [
    (f"u{_draw(5 + i // 8)}", f"u{_draw(5 + i // 8)}", i, int(i % 7 == 0)) for i in range(SEEDS * BATCHES)
]
ALL_SENDERS = {"fanout": [-1], "columns": ["key", "at"]}


def csv(events):
    return "src,dst,at,y\n" + "".join(",".join(map(str, event)) + "\n" for event in events)


@contextlib.contextmanager
def started(*words):
    """A command that serves until its test ends, and its address."""
    with subprocess.Popen(
        [*_command.command(), *map(str, words), "--port=0"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=_command.environment() | {"GRAPHFLUX_TOKEN": TOKEN},
    ) as process:
        try:
            if "-" in words:
                send(process, "src,dst,stars\nann,tea,5\nbob,tea,3\n")
            yield process, next(line for line in process.stdout if "listening on" in line).split()[-1]
        finally:
            process.kill()


def send(process, text):
    process.stdin.write(text)
    process.stdin.flush()


def at(*addresses, **options):
    return Workers(addresses, token=TOKEN, **options)


@pytest.fixture(scope="module")
def live(tmp_path_factory, cli):
    """A recording, a copy of it as it was earlier, and another graph that is still being fed."""
    folder = tmp_path_factory.mktemp("live")
    store, events = folder / "store", folder / "events.csv"
    events.write_text(csv(EVENTS[: SEEDS * EARLY]))
    cli("feed", store, events, *PLAN)
    shutil.copytree(store, folder / "early")
    events.write_text(csv(EVENTS))
    cli("feed", store, events, *PLAN)
    digests = cli("replay", store, "--format=digest").splitlines()
    assert len(digests) == BATCHES
    events.write_text("src,dst,stars\nzoe,fig,1\n")
    cli("import", f"--edges=user:buys:item={events}", folder / "shop")
    typed = ["--type=user:buys:item", "--links=buys", "--batch-size=2", "--fanout=-1", "--linger=600"]
    with (
        started("serve", store, "--exit-with-stdin") as (_, whole),
        started("serve", folder / "early", "--exit-with-stdin") as (_, early),
        started("feed", folder / "shop", "-", *typed) as (feed, shop),
    ):
        yield SimpleNamespace(store=store, digests=digests, whole=whole, early=early, feed=feed, shop=shop)


def take(follower, count):
    return list(itertools.islice(follower, count))


def senders(batch):
    return sorted(batch.key[source] for source in batch.edge_index[0].tolist())


def test_following_and_replaying_give_the_digests_of_the_command(live):
    with Follower(at(live.whole), raw=True) as follower:
        assert follower.retained() == range(BATCHES)
        first = take(follower, 5)
        assert lines(follower.replay(17, 21)) == live.digests[17:21]
        assert lines(first + take(follower, BATCHES - 5)) == live.digests
        assert (follower.skipped_batches, follower.skipped_seeds) == (0, 0)
    with pytest.raises(ValueError, match="closed"):
        next(follower)


def test_a_follower_passes_over_the_batches_of_an_erased_node(live, cli, tmp_path):
    shutil.copytree(live.store, tmp_path / "erased")
    cli("erase", tmp_path / "erased", "--keys=u40")
    left = cli("replay", tmp_path / "erased", "--format=digest").splitlines()
    assert set(left) < set(live.digests)
    lost = next(number for number, line in enumerate(live.digests) if line not in left)
    with Follower(tmp_path / "erased", raw=True) as follower:
        batches = take(follower, len(left))
        assert lines(batches) == left
        assert follower.skipped_batches == batches[-1].number + 1 - len(left) > 0
        assert lines(follower.replay(0, BATCHES)) == left
        with pytest.raises(GraphFluxError, match="erased"):
            list(follower.replay(lost, lost + 1))


def test_a_state_resumes_on_the_same_graph_and_on_no_other(live):
    with Follower(at(live.early), 3, raw=True) as follower:
        take(follower, 4)
        state = json.loads(json.dumps(follower.state_dict()))
    with Follower(at(live.whole), raw=True) as resumed:
        next(resumed)
        resumed.load_state_dict(state)
        assert lines(take(resumed, 10)) == live.digests[7:17]
        with pytest.raises(ValueError, match="state_dict"):
            resumed.load_state_dict({"seed": 1})
    state["graph"] = at(live.shop).info(0)["version"]
    with Follower(at(live.whole)) as other, pytest.raises(GraphFluxError, match=live.whole):
        other.load_state_dict(state)


@pytest.mark.parametrize("start", [0, 4])
def test_skipping_to_the_latest_counts_what_it_passes(live, start):
    with Follower(at(live.whole), start, lag="latest", raw=True) as follower:
        assert lines([next(follower)]) == live.digests[-1:]
        passed = BATCHES - 1 - start
        assert (follower.skipped_batches, follower.skipped_seeds) == (passed, passed * SEEDS)


def test_thinning_spares_labels_counts_the_rest_and_can_be_replayed(live):
    spare = ("y", [1])
    with Follower(at(live.whole), lag="thin", behind=4, spare=spare, raw=True) as follower:
        batches = take(follower, BATCHES)
        kept = {place for batch in batches for place in batch.seeds["at"].tolist()}
        assert kept >= {place for _, _, place, y in EVENTS if y}
        assert follower.skipped_seeds == len(EVENTS) - len(kept) > len(EVENTS) / 4
        assert batches[0].keep_chance == 4 / (BATCHES - 1)
        assert lines(batches[-5:]) == live.digests[-5:]
        again = follower.replay(3, 4, keep=batches[3].keep_chance, spare=spare)
        assert lines(again) == lines(batches[3:4]) != live.digests[3:4]
    with Follower(at(live.whole), lag="thin", behind=4, spare=("z", [1])) as wrong:
        pytest.raises(ValueError, next, wrong).match('"z"')


def test_a_recorded_batch_is_a_data_with_its_events_as_seeds_and_only_their_past(live):
    with Follower(at(live.whole), 9) as follower:
        batch = next(follower)
    own = EVENTS[9 * SEEDS : 10 * SEEDS]
    assert type(batch) is Data and batch.validate() and batch.number == 9
    assert batch.edge_index.dtype == batch.n_id.dtype == batch.edge_label_index.dtype == torch.int64
    assert batch.edge_label[:SEEDS].tolist() == [1] * SEEDS
    assert batch.seed_y.tolist() == [y for *_, y in own]
    assert 0 < batch.at.max() < own[0][2]
    assert batch.graph_version == at(live.whole).info(9)["version"]


def test_a_follower_outwaits_its_patience_for_a_batch_that_is_yet_to_come(live):
    with Follower(at(live.shop, timeout=1, patience=1), 1) as follower, ThreadPoolExecutor() as pool:
        coming = pool.submit(next, follower)
        time.sleep(2)
        assert not coming.done()
        send(live.feed, "cat,tea,1\nann,jam,2\n")
        batch = coming.result(20)
    assert type(batch) is HeteroData and batch.seed_stars.tolist() == [1, 2]
    assert sorted(batch["user", "buys", "item"].stars.tolist()) == [3, 5]


def test_a_follower_goes_on_past_a_worker_that_lags(live):
    with Follower(at(live.early, live.whole, timeout=1), raw=True, window=2) as follower:
        assert lines(take(follower, BATCHES)) == live.digests


def test_a_follower_that_is_closed_or_dropped_while_it_waits_leaves_no_thread(live):
    def fetching():
        return [each for each in threading.enumerate() if each.name == "graphflux-fetch"]

    with ThreadPoolExecutor() as pool, Follower(at(live.whole), BATCHES) as follower:
        coming = pool.submit(next, follower)
        eventually(fetching)
    assert "closed" in str(coming.exception())
    next(Follower(at(live.whole), BATCHES - 1))
    gc.collect()
    eventually(lambda: not fetching())


def test_seeds_on_demand_see_their_commit_and_what_they_bring(live):
    def expected(count):
        return sorted(source for source, destination, *_ in EVENTS[:count] if destination == "u3")

    with OnDemand(at(live.whole), ALL_SENDERS) as graph:
        assert senders(graph.sample(["u3"], commit=5)) == expected(5 * SEEDS)
        brought = graph.sample(["u3"], events=[{"src": "new", "dst": "u3", "at": 9999}])
        assert senders(brought) == ["new", *expected(None)]
        assert senders(graph.sample(["u3"])) == expected(None)
        with pytest.raises(ValueError, match="new"):
            graph.sample(["new"])
        marked = graph.sample(["new", "u3"], unknown="isolated")
        assert (marked.batch_size, marked.seed_known.tolist()) == (2, [False, True])
        with pytest.raises(TypeError, match="list of keys"):
            graph.sample("u3")
    with OnDemand(at(live.whole), ALL_SENDERS | {"time": "at"}) as graph:
        assert senders(graph.sample(["u3"], time=torch.tensor([77]))) == expected(77)


def test_links_on_demand_follow_their_draw_on_any_thread(live):
    plan = {"links": "edge", "fanout": [2, 2], "negatives": 2}
    with OnDemand(at(live.early, live.whole), plan, raw=True) as graph, ThreadPoolExecutor(4) as pool:
        digests = list(
            pool.map(lambda i: graph.sample(src=["u1"], dst=["u2"], commit=9, draw=i % 3).digest(), range(24))
        )
    assert len(set(digests)) == 3 and digests == digests[:3] * 8


def test_a_loader_keeps_to_one_commit_though_its_workers_are_at_others(live, caplog):
    def edges(data, **options):
        with NeighborLoader(data, [-1], batch_size=7, **options) as loader:
            return sorted(place for batch in loader for place in batch.at.tolist()), loader.state_dict()

    assert edges(at(live.early, live.whole), commit=7)[0] == list(range(7 * SEEDS))
    assert not caplog.records
    found, state = edges(at(live.early, live.whole, timeout=1))
    assert found == list(range(len(EVENTS))) and "another graph" not in caplog.text
    with NeighborLoader(live.store, [-1], batch_size=7, commit=3) as loader:
        assert sum(batch.num_edges for batch in loader) == 3 * SEEDS
        with pytest.raises(ValueError, match=f"Pass commit={BATCHES}"):
            loader.load_state_dict(state)
    pairs = LinkNeighborLoader(at(live.whole), [-1], torch.tensor([[0], [1]]), commit=2)
    assert next(iter(pairs)).at.max() < 2 * SEEDS


def test_a_fixed_graph_gives_seeds_on_demand_but_no_commits_and_no_recording():
    fixed = Workers(worker().address, token=worker().token)
    with OnDemand(fixed, {"fanout": [2], "columns": ["key"]}) as graph:
        assert graph.sample(["né7", "né2"]).key[:2] == ["né7", "né2"]
    pytest.raises(ValueError, Follower, fixed).match("live")
    pytest.raises(ValueError, NeighborLoader, fixed, [2], commit=3).match("commit")
    pytest.raises(ValueError, NeighborLoader, Data(num_nodes=1), [2], commit=3).match("live")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lag": "newest"}, "lag is"),
        ({"lag": "thin"}, "behind must"),
        ({"behind": 3}, "for lag='thin'"),
        ({"lag": "thin", "behind": 3, "spare": ("y", 1)}, "spare is"),
        ({"start": -1}, "start must"),
        ({"raw": True, "device": "cpu"}, "raw=True"),
    ],
)
def test_a_wrong_argument_of_a_follower_is_named(live, options, cause):
    with pytest.raises(ValueError, match=cause):
        Follower(at(live.whole), **options)
