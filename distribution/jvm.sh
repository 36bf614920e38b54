# shellcheck shell=bash
# Sourced by every script that starts GraphFlux. It sets `jvm` to the java command with the flags that its JDK needs.
# GRAPHFLUX_JAVA_OPTS adds flags, such as -Xmx16g.

fail() {
  echo "graphflux: $1" >&2
  exit 1
}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || fail "there is no $java. Install a JDK, 17 or later, or set JAVA_HOME."
version=$("$java" -fullversion 2>&1 | sed -nE 's/.*version "([0-9]+).*/\1/p')
((${version:-0} >= 17)) || fail "$java is older than 17. Install a newer JDK, or set JAVA_HOME."

jvm=("$java" --add-opens=java.base/java.nio=ALL-UNNAMED)
if [[ "${GRAPHFLUX_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}" != *-XX:+Use*GC* ]]; then
  jvm+=(-XX:+UseParallelGC)
fi
if ((version >= 24)); then
  jvm+=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
fi
if grep -qsE '\[(always|madvise)]' /sys/kernel/mm/transparent_hugepage/enabled; then
  jvm+=(-XX:+UseTransparentHugePages)
fi
if [[ -t 2 ]]; then
  jvm+=(-Dgraphflux.terminal=true)
fi
# shellcheck disable=SC2206 # The user's flags are separate words.
jvm+=(${GRAPHFLUX_JAVA_OPTS:-})

# The JVM reads arguments in the locale's encoding, and the C locale would mangle keys and paths.
if [[ ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} =~ ^(C|POSIX)$ ]]; then
  export LC_ALL=C.UTF-8
fi
