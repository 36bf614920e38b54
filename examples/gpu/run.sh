#!/usr/bin/env bash
# Runs the tests that are tagged "device", and then the transform benchmark, on one device.
# Usage: run.sh cpu|gpu:N [MAVEN FLAGS]. docs/gpu.md says what a GPU needs.
set -euo pipefail

device=${1:?usage: run.sh cpu|gpu:N [MAVEN FLAGS]}
shift
cd "$(dirname "$0")/../.."

mvn -B --no-transfer-progress "$@" test -Dgraphflux.device="$device" -Pslow -Dgroups=device
mvn -B -q "$@" test -Dgraphflux.device="$device" -pl loader -Dtest=TransformBenchmark
