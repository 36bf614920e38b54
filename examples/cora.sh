#!/usr/bin/env bash
# Imports Cora, and for each of seeds 0 to 9 splits it anew and trains from two worker processes.
# Usage: cora.sh FOLDER, where FOLDER holds cora.cites and cora.content.
set -euo pipefail

data=${1:?usage: cora.sh FOLDER}
graphflux=$(dirname "$0")/../graphflux
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkfifo "$work/a" "$work/b"

"$graphflux" import --edges "$data/cora.cites" --nodes "$data/cora.content" \
  --features 2..1434 --label 1435 --undirected "$work/cora" >&2

for seed in {0..9}; do
  "$graphflux" split "$work/cora" --per-class 20 --val-count 500 --test-count 1000 --seed "$seed" >&2
  # The workers end when this pipe does, with the training run.
  {
    read -r _ _ first <"$work/a"
    read -r _ _ second <"$work/b"
    "$graphflux" train --workers "$first,$second" --batch-size 64 --eval-fanout -1,-1 --seed "$seed" \
      --json >>"$work/runs"
  } | {
    "$graphflux" serve "$work/cora" --port 0 --exit-with-stdin <&0 >"$work/a" &
    "$graphflux" serve "$work/cora" --port 0 --exit-with-stdin >"$work/b"
    wait
  }
done

sed -E 's/.*"test_accuracy":([0-9.]+).*/\1/' "$work/runs" |
  awk '{ print "seed " NR - 1 ": " $1; sum += $1; squares += $1 * $1 }
       END { printf "mean %.3f, sd %.3f\n", sum / NR, sqrt((squares - sum * sum / NR) / (NR - 1)) }'
