#!/usr/bin/env bash
# Create the two peer environments, FOLDER/pyg and FOLDER/dgl, from conda-forge (Linux, x86-64).
set -euo pipefail

folder=$(realpath -m "${1:?usage: setup.sh FOLDER}")

create() {
  micromamba create -q -y -p "$folder/$1" --override-channels -c conda-forge python=3.11 "${@:2}"
}

create pyg 'pytorch=2.7.1=cpu*' pytorch_geometric=2.7.0 'pyg-lib=0.4.0=cpu*' pyarrow pandas psutil python-xxhash
# DGL imports torchdata.datapipes, which later torchdata releases dropped.
create dgl 'dgl=2.3.0=py311h1772aec_0' 'pytorch=2.3.1=cpu_generic*' torchdata=0.7.1 pydantic pyyaml pandas
