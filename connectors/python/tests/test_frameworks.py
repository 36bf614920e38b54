"""Lightning, Ignite and Accelerate make a loader anew, or build their own from its parts."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from both_ways import BUYS, EDGES, NODES, exactly, meaning, molecules, shop, town
from torch.utils.data import BatchSampler
from torch_geometric.data import lightning as pyg

import graphflux
import graphflux.loader as ours
from graphflux import lightning


def test_two_ranks_of_lightning_see_each_seed_once_and_share_one_worker(tmp_path):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("two_ranks.py"), tmp_path],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    one, other = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    for name, count in {
        "graphs": 64,
        "nodes": NODES,
        "links": EDGES,
        "module": NODES,
        "ranked": NODES,
    }.items():
        for epoch in f"{name} 0", f"{name} 1":
            assert len(one[epoch]) == len(other[epoch])
            assert sorted(one[epoch] + other[epoch]) == list(range(count))
    assert one["nodes 0"] != one["nodes 1"]
    assert (
        sorted(seed % 3 for seed in one["balanced 0"] + other["balanced 0"]) == [0] * 10 + [1] * 10 + [2] * 10
    )
    assert len(one["hosts"]) == 1 and one["hosts"] == other["hosts"]


def test_lightnings_data_modules_give_pygs_batches():
    links = (BUYS, shop()[BUYS].edge_index)
    narrow = {"eval_loader_kwargs": {"num_neighbors": [-1], "batch_size": 7}, "num_neighbors": [1, 1]}
    for name, arguments, keywords in [
        ("LightningNodeData", [town()], {"input_val_nodes": torch.arange(9), **narrow}),
        (
            "LightningLinkData",
            [shop(), links],
            {"input_val_edges": links, "loader": "link_neighbor", **narrow},
        ),
        ("LightningDataset", [molecules(), molecules(5)], {"batch_size": 2}),
    ]:
        one, other = (
            getattr(module, name)(*arguments, pin_memory=False, **keywords) for module in (lightning, pyg)
        )
        assert one.train_dataloader().uses_engine
        assert len(one.train_dataloader()) == len(other.train_dataloader())
        form = exactly if name == "LightningDataset" else meaning
        assert list(map(form, one.val_dataloader())) == list(map(form, other.val_dataloader()))


def loaders(tmp_path):
    graphflux.write_store(molecules(), tmp_path / "list")
    return [
        ours.NeighborLoader(
            town(), [-1], batch_size=4, columns=["number"], transform=lambda batch: batch.cpu()
        ),
        ours.DataLoader(molecules(), 4, follow_batch=["x"]),
        ours.DataLoader(tmp_path / "list", 4),
        ours.ShaDowKHopSampler(town(), 1, NODES, batch_size=4),
        graphflux.SamplerLoader(town(), "shadow", num_neighbors=[-1], batch_size=4),
    ]


def test_ignite_makes_a_loader_anew_with_all_its_arguments(tmp_path):
    from ignite.engine.deterministic import update_dataloader

    for loader in loaders(tmp_path):
        anew = update_dataloader(loader, BatchSampler(range(4, 8), 4, False))
        assert anew.uses_engine
        assert list(map(exactly, anew)) == [exactly(list(loader)[1])]


def test_accelerate_shards_a_loader(tmp_path):
    from accelerate.data_loader import prepare_data_loader

    for loader in loaders(tmp_path):
        second = prepare_data_loader(loader, num_processes=2, process_index=1)
        assert exactly(next(iter(second))) == exactly(list(loader)[1])
    balanced = prepare_data_loader(
        ours.NeighborLoader(town(), [1], balance="y"), num_processes=2, process_index=0
    )
    with pytest.raises(ValueError, match="collate_fn and balance= both choose"):
        next(iter(balanced))
