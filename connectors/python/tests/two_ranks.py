"""Trains with two DDP ranks of Lightning, and writes what each rank saw to the folder that it is given."""

import json
import sys
from pathlib import Path

import lightning
import torch
from both_ways import NODES, molecules, town

from graphflux.lightning import LightningNodeData
from graphflux.loader import DataLoader, LinkNeighborLoader, NeighborLoader


class Witness(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.seen = {}

    def training_step(self, batches):
        for name, batch in batches.items():
            if batch is not None:
                seeds = batch.y if name == "graphs" else batch.input_id
                self.seen.setdefault(f"{name} {self.current_epoch}", []).extend(seeds.tolist())
                assert ("edge_attr" in batch) == (name in ("links", "module", "ranked", "balanced"))
        return self.weight.sum()

    def train_dataloader(self):
        loaders = made_before | {
            "links": LinkNeighborLoader(town(), [2], batch_size=30, shuffle=True),
            "module": LightningNodeData(town(), num_neighbors=[2], batch_size=4).train_dataloader(),
            "ranked": NeighborLoader(town(), [2], batch_size=5, rank=self.global_rank, world_size=2),
        }
        return lightning.pytorch.utilities.CombinedLoader(loaders, "max_size")

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())

    def on_train_end(self):
        loaders = self.trainer.train_dataloader.values()
        self.seen["hosts"] = sorted(
            {lease.pid for each in loaders if (lease := each._engine.opened.source._lease)}
        )
        Path(sys.argv[1], f"{self.global_rank}.json").write_text(json.dumps(self.seen))


made_before = {
    "graphs": DataLoader(molecules(64), 8, shuffle=True),
    "nodes": NeighborLoader(town(), [2], torch.arange(NODES), batch_size=4, shuffle=True, columns=["x"]),
    "balanced": NeighborLoader(town(), [2], batch_size=5, balance="y"),
}
quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
trainer = lightning.Trainer(
    accelerator="cpu", devices=2, strategy="ddp", max_epochs=2, default_root_dir=sys.argv[1], **quiet
)
trainer.fit(Witness())
