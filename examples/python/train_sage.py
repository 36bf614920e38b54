"""Train GraphSAGE with PyG. The import of NeighborLoader is the only line that differs from plain PyG."""

import argparse
import statistics
from pathlib import Path

import torch
import torch.nn.functional as F
from torch_geometric import seed_everything
from torch_geometric.data import Data
from torch_geometric.nn import GraphSAGE
from torch_geometric.utils import remove_self_loops, to_undirected

from graphflux.loader import NeighborLoader


def communities(nodes: int = 2000, classes: int = 4) -> Data:
    """Nodes whose own features are noisy, and whose neighbours are mostly of their class."""
    y = torch.arange(nodes) % classes
    x = F.one_hot(y, 16) + torch.randn(nodes, 16)
    sources = torch.arange(nodes).repeat(5)
    alike = (sources + classes * torch.randint(nodes, sources.shape)) % nodes
    targets = torch.where(torch.rand(sources.shape) < 0.9, alike, torch.randint(nodes, sources.shape))
    return Data(x=x, y=y, edge_index=to_undirected(torch.stack([sources, targets]), num_nodes=nodes))


def cora(folder: Path) -> Data:
    rows = [line.split() for line in (folder / "cora.content").read_text().splitlines()]
    ids = {row[0]: i for i, row in enumerate(rows)}
    classes = sorted({row[-1] for row in rows})
    pairs = [line.split() for line in (folder / "cora.cites").read_text().splitlines()]
    edges = torch.tensor([[ids[citing], ids[cited]] for cited, citing in pairs]).t()
    return Data(
        x=torch.tensor([[float(word) for word in row[1:-1]] for row in rows]),
        y=torch.tensor([classes.index(row[-1]) for row in rows]),
        edge_index=to_undirected(remove_self_loops(edges)[0], num_nodes=len(rows)),
    )


def run(data: Data, epochs: int) -> float:
    """Trains on 20 random nodes a class. Gives the test accuracy at the best validation accuracy."""
    classes, order = int(data.y.max()) + 1, torch.randperm(data.num_nodes)
    train = torch.cat([order[data.y[order] == c][:20] for c in range(classes)])
    rest = order[~torch.isin(order, train)]
    val, test = rest[:500], rest[500:1500]

    loader = NeighborLoader(data, num_neighbors=[10, 10], input_nodes=train, batch_size=64, shuffle=True)
    model = GraphSAGE(data.num_features, 64, num_layers=2, out_channels=classes, dropout=0.5)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)

    history = []
    for _ in range(epochs):
        model.train()
        for batch in loader:
            optimizer.zero_grad()
            out = model(batch.x, batch.edge_index)[: batch.batch_size]
            F.cross_entropy(out, batch.y[: batch.batch_size]).backward()
            optimizer.step()
        model.eval()
        with torch.no_grad():
            hits = (model(data.x, data.edge_index).argmax(1) == data.y).float()
        history.append((float(hits[val].mean()), float(hits[test].mean())))
    return max(history, key=lambda scores: scores[0])[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cora", nargs="?", type=Path, help="a folder with cora.content and cora.cites")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--runs", type=int, default=1, help="each has its own seed and split")
    args = parser.parse_args()

    seed_everything(0)
    data = cora(args.cora) if args.cora else communities()
    scores = []
    for seed in range(args.runs):
        seed_everything(seed)
        scores.append(run(data, args.epochs))
        print(f"seed {seed}: test accuracy {scores[-1]:.4f}")
    print(f"mean test accuracy {statistics.mean(scores):.4f}")


if __name__ == "__main__":
    main()
