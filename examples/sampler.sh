#!/usr/bin/env bash
# Packs the example sampler, ForestFire, as a jar of its own.
# Usage: examples/sampler.sh JAR
set -euo pipefail

here=$(dirname "$0")
jar=${1:?Usage: examples/sampler.sh JAR}
bin=${JAVA_HOME:+$JAVA_HOME/bin/}
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

"$here"/../graphflux --version >/dev/null
"${bin}javac" -proc:none -cp "$here/../cli/target/graphflux.jar" -d "$classes" \
  "$here/src/main/java/io/graphflux/examples/ForestFire.java"
mkdir -p "$classes/META-INF/services"
echo io.graphflux.examples.ForestFire >"$classes/META-INF/services/io.graphflux.sample.Sampler"
"${bin}jar" --create --file "$jar" -C "$classes" .
