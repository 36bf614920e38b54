# shellcheck shell=bash
# Sourced by every script that starts GraphFlux. It sets `jvm` to the java command with the flags that its JDK needs.
# GRAPHFLUX_JAVA_OPTS adds flags, such as -Xmx16g.

fail() {
  echo "graphflux: $1" >&2
  exit 1
}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || fail "there is no $java. Install a JDK, 17 or later, or set JAVA_HOME."
full_version=$("$java" -fullversion 2>&1)
[[ $full_version =~ version\ \"([0-9]+) ]] && version=${BASH_REMATCH[1]}
((${version:-0} >= 17)) || fail "$java is older than 17. Install a newer JDK, or set JAVA_HOME."

own_flags="${GRAPHFLUX_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}"
jvm=("$java" --add-opens=java.base/java.nio=ALL-UNNAMED)
if [[ ! $own_flags =~ -Xlog|-verbose|PrintGC ]]; then
  # The JVM would write its warnings among the results, on standard output.
  jvm+=(-Xlog:disable -Xlog:all=warning:stderr)
fi
# With less inlining the compiler is done sooner, and the hot loops need none beyond this.
jvm+=(-XX:MaxInlineLevel=6 -XX:FreqInlineSize=120 -XX:InlineSmallCode=1000)
if [[ $own_flags != *-XX:+Use*GC* ]]; then
  # A young generation that grows only when it must stays in the caches, and touches few fresh pages.
  jvm+=(-XX:+UseParallelGC -XX:NewSize=32m -XX:GCTimeRatio=19)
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

# Adds a class-data archive to `jvm`, which halves the time to a first batch. Where the archive is missing, a
# process in the background makes it for later runs. Usage: use_class_archive JAR BUILT FOLDER, where the file BUILT
# has the time of the jars' build.
use_class_archive() {
  local key archive own_choice='-Xshare|Archive|-XX:AOT|-(java)?agent'
  # To the JVM, a colon starts the name of another archive.
  if [[ $own_flags =~ $own_choice || $3 != /* || $3 == *:* ]]; then
    return
  fi
  key=$(cksum <<<"$1 $(date -r "$2" +%s) $java ${full_version##*version}")
  archive=$3/${key%% *}.jsa
  if [[ -O $archive ]] && is_own_folder "$3"; then
    # The JVM ignores one that does not suit its flags, and need not say so.
    jvm+=("-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off' '-Xlog:cds*=off:stderr')
  else
    (make_class_archive "$1" "$archive" </dev/null >/dev/null 2>&1 &)
  fi
}

# An archive is code, so no other user may own its folder or the two above that.
is_own_folder() {
  local folder
  for folder in "$1" "${1%/*}" "${1%/*/*}"; do
    [[ -O $folder || ! -e $folder ]] || return 1
  done
}

# Its folder is the lock. One that a failure has left is tried again after an hour.
make_class_archive() {
  local open folder=${2%/*} work=$2.work
  local flags=(--add-opens=java.base/java.nio=ALL-UNNAMED -XX:+UseParallelGC -Djava.io.tmpdir="$work")
  # It outlives the command, so it must hold none of the caller's locks, pipes or ports.
  for open in /dev/fd/*; do
    ((${open##*/} <= 2)) || eval "exec ${open##*/}>&-"
  done
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS GRAPHFLUX_TOKEN
  umask 077
  is_own_folder "$folder" && mkdir -p "$folder" || return
  find "$folder" -maxdepth 1 \( -name '*.jsa.work' -mmin +60 -o -name '*.jsa' -atime +30 \) -exec rm -rf {} +
  mkdir "$work" && cd "$work" || return
  nice "$java" "${flags[@]}" -XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=classes -cp "$1" \
    io.graphflux.cli.internal.Rehearsal &&
    nice "$java" "${flags[@]}" -Xshare:dump -XX:SharedClassListFile=classes -XX:SharedArchiveFile=archive -cp "$1" &&
    sync archive && mv archive "$2" && rm -rf "$work"
}
