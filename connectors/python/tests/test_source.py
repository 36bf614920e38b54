"""What becomes of a loader's data. Stores are read back by the exporter."""

import json

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData

from graphflux._contents import of_graph
from graphflux._errors import GraphFluxError
from graphflux._graph_list import of_list
from graphflux._source import open_source
from graphflux._store import write_store

EDGE = ("node", "edge", "node")


def ring(nodes=5, **attributes):
    ids = torch.arange(nodes)
    edges = torch.stack([torch.cat([ids.flip(0), ids[:1]]), torch.cat([ids.roll(1), ids[:1]])])
    return Data(x=torch.rand(nodes, 3), edge_index=edges, **attributes)


def shop(users=3):
    data = HeteroData(y=torch.tensor([users]))
    data["a:user"].x = torch.rand(users, 2)
    data["item"].num_nodes = 2
    data["a:user", "re:views", "item"].edge_index = torch.tensor([[users - 1, 0, 0], [0, 1, 0]])
    data["a:user", "re:views", "item"].stars = torch.rand(3)
    data["item", "like", "item"].edge_index = torch.empty(2, 0, dtype=torch.long)
    return data


def exported(cli, store):
    """The store's description, with each array in place of its name."""
    folder = store.with_name("exported")
    cli("export", store, folder, "--to", "npy")

    def load(entry):
        if "array" in entry:
            return torch.from_numpy(np.load(folder / f"{entry['array']}.npy"))
        named = {key: load({"array": entry[key]}) for key in ("edge_index", "ptr") if key in entry}
        return entry | named

    return json.loads((folder / "meta.json").read_text(), object_hook=load)


def test_a_store_holds_every_dtype_and_layout_under_pygs_ids(cli, tmp_path):
    dtypes = ["float16", "bfloat16", "float64", "uint8", "int8", "int16", "int32", "int64", "bool"]
    columns = {f"a_{name}": (torch.rand(5, 2, 2) * 9).to(getattr(torch, name)) for name in dtypes}
    columns |= {"turned": torch.rand(4, 5).t(), "wide": torch.ones(1, 2).expand(5, 2)}
    masks = {f"{name}_mask": torch.arange(5) == i for i, name in enumerate(["train", "val", "valid"])}
    data = ring(**columns, **masks, plain=np.arange(5.0), weight=torch.rand(6), key=torch.zeros(5))
    data.words = list("abcde")
    with pytest.warns(UserWarning, match="'words' is left out, 'key' is called 'key_'"):
        write_store(data, tmp_path / "store")
    meta = exported(cli, tmp_path / "store")
    stored, edges = meta["nodes"]["node"]["columns"], meta["relations"]["node:edge:node"]
    stored["a_bfloat16"] = stored["a_bfloat16"].view(torch.bfloat16)
    expected = columns | masks | {"x": data.x, "plain": torch.arange(5.0).double(), "key_": data.key}
    torch.testing.assert_close(stored, expected, rtol=0, atol=0)
    assert edges["edge_index"].tolist() == data.edge_index.tolist()
    assert torch.equal(edges["columns"]["weight"], data.weight)
    with pytest.raises(ValueError, match="overwrite=True"):
        write_store(ring(), tmp_path / "store")
    write_store(Data(num_nodes=9), tmp_path / "store", overwrite=True)
    assert json.loads(cli("info", tmp_path / "store", "--json"))["nodes"] == 9


def test_a_typed_list_is_stored_as_pyg_collates_it(cli, tmp_path):
    graphs = [shop(3), shop(1), shop(4)]
    write_store(graphs, tmp_path / "store")
    meta, batch = exported(cli, tmp_path / "store"), Batch.from_data_list(graphs)
    users, reviews = meta["nodes"]["a_user"], meta["relations"]["a_user:re:views:item"]
    assert torch.equal(users["columns"]["x"], batch["a:user"].x)
    assert torch.equal(users["ptr"], batch["a:user"].ptr)
    assert torch.equal(reviews["columns"]["stars"], batch["re:views"].stars)
    assert reviews["edge_index"].tolist() == [[2, 0, 0, 0, 0, 0, 3, 0, 0], [0, 1, 0] * 3]
    assert torch.equal(meta["graphs"]["columns"]["y"], batch.y)


def test_what_a_batch_could_not_give_back_stays_in_python():
    kept = {
        "words": list("abcde"),
        "complex": torch.zeros(5, dtype=torch.complex64),
        "sparse": torch.eye(5).to_sparse(),
        "learnt": torch.nn.Parameter(torch.zeros(5)),
        "pair_index": torch.zeros(2, 5),
        "text": np.array(list("abcde")),
    }
    data = ring(**kept, n_id=torch.arange(5), n_id_=torch.ones(5), notes=list("abcdef"), other=torch.ones(9))
    parts = of_graph(data).parts
    assert parts["node"].kept.keys() == kept.keys()
    assert parts["node"].kept["learnt"] is data.learnt
    assert parts[EDGE].kept == {"notes": list("abcdef")}
    names = {name: column.attribute for name, column in parts["node"].columns.items()}
    assert names == {"x": "x", "n_id__": "n_id", "n_id_": "n_id_"}


def test_a_column_that_sampling_reads_is_stored_or_refused():
    data = ring(weight=torch.rand(6, requires_grad=True), when=list(range(5)))
    assert "weight" in of_graph(data, ["weight"]).parts[EDGE].columns
    with pytest.raises(ValueError, match="'when', so it must be a dense tensor"):
        of_graph(data, ["when"])
    with pytest.raises(ValueError, match="no attribute 'time'"):
        of_graph(data, ["time"])


def test_a_list_stores_only_what_collation_merely_joins():
    graphs = [
        ring(n, y=torch.tensor(n), area=0.5, root_index=torch.tensor([1]), ragged=torch.ones(9 - n), name="g")
        for n in (2, 4)
    ]
    batch = Batch.from_data_list(graphs)
    graphs[0].rare = 1
    parts = of_list(graphs).parts
    assert parts[""].kept.keys() == {"root_index", "ragged", "name", "rare"}
    assert parts[""].columns.keys() == {"y", "area"}
    for name, column in (parts[""].columns | parts["node"].columns).items():
        torch.testing.assert_close(torch.from_numpy(column.values), batch[name], rtol=0, atol=0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (7, "type int cannot be loaded"),
        ([], "empty"),
        ([ring(), 3], "item 1 of the list is of type int"),
        ([ring(), shop()], "graphs 0 and 1 is a HeteroData"),
        (Data(num_nodes=2, edge_index=torch.zeros(2, 1)), "edge_index must be integers"),
        (Data(num_nodes=2, adj_t=torch.eye(2).to_sparse()), "Pass data with edge_index"),
        (HeteroData({("a", "to", "b"): {"edge_index": torch.zeros(2, 1).long()}}), r"data\['a'\].num_nodes"),
        (Data(num_nodes=2, edge_index=torch.tensor([[0], [5]])), "^The graph cannot be stored: [^/]*5"),
    ],
)
def test_bad_data_is_refused_in_one_line(data, message):
    with pytest.raises(ValueError, match=message):
        open_source(data)


def test_a_store_that_cannot_be_written_leaves_no_files(tmp_path):
    with pytest.raises(ValueError, match="^The graph cannot be stored: [^/]*5"):
        write_store(Data(num_nodes=2, edge_index=torch.tensor([[0], [5]])), tmp_path / "store")
    assert not list(tmp_path.iterdir())


def test_equal_data_shares_a_worker_and_changed_data_does_not():
    data = shop()
    first, second = open_source(data), open_source(data.clone())
    assert first.typed and first.original is data
    assert first.node_types == {"a_user": "a:user", "item": "item"}
    assert first.edge_types["a_user", "re:views", "item"] == ("a:user", "re:views", "item")
    assert first.workers.addresses == second.workers.addresses

    data["a:user"].x.numpy()[2, 1] += 1
    assert open_source(data).info["version"] != first.info["version"]

    first.close()
    first.close()
    assert second.workers.info() == first.info
    second.close()
    with pytest.raises(GraphFluxError, match="is closed"):
        second.workers.info()


def test_a_path_gets_a_worker_and_an_address_uses_one(tmp_path, monkeypatch):
    write_store([ring(y=1), ring(y=2)], tmp_path / "store")
    local, again = open_source(tmp_path / "store"), open_source(str(tmp_path / "store"))
    assert local.workers.addresses == again.workers.addresses
    assert not local.typed and local.original is None
    assert local.columns == {"node": {"x": "x"}, EDGE: {}, "": {"y": "y"}}

    (address,) = local.workers.addresses
    monkeypatch.setenv("GRAPHFLUX_TOKEN", local.workers.token)
    for data in (address, [address], local.workers):
        remote = open_source(data)
        remote.close()
        assert remote.info == local.info

    write_store(ring(7), tmp_path / "store", overwrite=True)
    assert open_source(tmp_path / "store").info["nodes"] == 7
    with pytest.raises(GraphFluxError, match="There is no store"):
        open_source(str(tmp_path / "absent"))
    local.close()
    again.close()
