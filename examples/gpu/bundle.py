"""Gathers from a clone all that the check runs, and packs it for a machine that has no Java or network.

A bundle has the clone's layout, with the command's jars inside the Python package as in a wheel.
"""

import importlib.util
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PYTHON = Path("connectors/python")
JARS = PYTHON / "src/graphflux/jars"
TESTS = Path("java-tests")
SOURCES = Path("sources.tar")
SPARE_PACKAGES = Path("spare-packages")
MOST_BYTES = 45_000_000

COPIED = [
    Path("examples/gpu"),
    Path("examples/benchmarks"),
    Path("loader/src/main/resources"),
    PYTHON / "src",
    PYTHON / "tests",
]
TESTED_MODULES = ["loader", "transport", "cli"]
# The machine's own torch takes the place of the first. The check reads no Parquet, Kafka or HTTP/3.
UNUSED_JARS = re.compile("pytorch-native|duckdb|kafka-clients|zstd|snappy|netty-codec-native-quic")
UNUSED_TEST_JARS = re.compile("junit-|opentest4j|apiguardian|byte-buddy|jmh-|pytorch-native")
JRE_MODULES = "java.logging,java.naming,java.sql,jdk.management,jdk.unsupported"
PYTEST = ["pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments"]


def is_bundle(root: Path) -> bool:
    return (root / TESTS).is_dir()


def gather(root: Path) -> None:
    """Builds the clone, and makes a bundle at `root`."""
    if not shutil.which("mvn"):
        sys.exit("check: there is no mvn. Install Maven, or run check --pack on a machine that has it.")
    tests = root / TESTS
    junit = re.findall(r"junit-bom</artifactId>\s*<version>(.+)</version>", (ROOT / "pom.xml").read_text())[0]
    maven("-pl", "cli", "-am", "-DskipTests", "-Dquick", "package")
    console = f"-Dartifact=org.junit.platform:junit-platform-console-standalone:{re.sub('^5', '1', junit)}"
    goals = ["dependency:copy-dependencies", "dependency:copy"]
    maven("-pl", "loader", *goals, console, f"-DoutputDirectory={tests / 'lib'}")

    for folder in COPIED:
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / PYTHON / "pyproject.toml", root / PYTHON)
    (root / JARS / "lib").mkdir(parents=True)
    shutil.copy(ROOT / "cli/target/graphflux.jar", root / JARS)
    for jar in (ROOT / "cli/target/lib").glob("*.jar"):
        if not UNUSED_JARS.match(jar.name):
            shutil.copy(jar, root / JARS / "lib")
    for jar in (tests / "lib").glob("*.jar"):
        unused = UNUSED_TEST_JARS.match(jar.name) and "standalone" not in jar.name
        if unused or (root / JARS / "lib" / jar.name).exists():
            jar.unlink()
    gather_tests(tests)


def gather_tests(tests: Path) -> None:
    tagged = []
    for module in TESTED_MODULES:
        shutil.copytree(ROOT / module / "target/test-classes", tests / "classes", dirs_exist_ok=True)
        sources = ROOT / module / "src/test/java"
        for source in sorted(sources.rglob("*.java")):
            if re.search(r'@Tag\("(device|gpu)"\)', source.read_text()):
                tagged.append(".".join(source.relative_to(sources).with_suffix("").parts))
    (tests / "tagged").write_text("\n".join(tagged))


def maven(*arguments: str) -> None:
    if subprocess.run(["mvn", "-B", "-q", *arguments], cwd=ROOT).returncode:
        sys.exit("check: the build failed. Maven has printed why.")


def pack(root: Path, out: Path, sources: Path | None) -> None:
    """Writes the folder `out`, whose own `check` runs the bundle."""
    home = os.environ.get("JAVA_HOME")
    jlink = shutil.which(f"{home}/bin/jlink" if home else "jlink")
    if not jlink:
        sys.exit("check: --pack needs jlink. Set JAVA_HOME to a full JDK.")
    slim = ["--no-man-pages", "--no-header-files", "--strip-java-debug-attributes"]
    subprocess.run([jlink, "--add-modules", JRE_MODULES, *slim, "--output", root / "jre"], check=True)
    if sources:
        shutil.copy(sources, root / SOURCES)
        for header in ("jni.h", "linux/jni_md.h"):
            (root / "jre/include" / header).parent.mkdir(exist_ok=True)
            shutil.copy(Path(jlink).resolve().parents[1] / "include" / header, root / "jre/include" / header)
    add_pytest(root / SPARE_PACKAGES)
    for jar in root.rglob("*.jar"):
        decompress(jar)
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "examples/gpu/check", out)
    with tarfile.open(out / "bundle.tar.xz", "w:xz") as archive:
        archive.add(root, ".")
    size = (out / "bundle.tar.xz").stat().st_size
    print(f"Packed {size / 1e6:.1f} MB. Copy {out} to the machine, and run its check there.")
    if size > MOST_BYTES:
        print(f"That is over {MOST_BYTES / 1e6:.0f} MB. JDK 17 gives a smaller JRE than later ones.")


def add_pytest(packages: Path) -> None:
    """For a machine that has none. These packages are pure Python."""
    packages.mkdir()
    for name in PYTEST:
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            sys.exit(f"check: --pack takes pytest along, and {sys.executable} has no {name}. Install pytest.")
        origin = Path(spec.origin)
        if spec.submodule_search_locations:
            shutil.copytree(origin.parent, packages / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(origin, packages)


def decompress(jar: Path) -> None:
    """xz then packs a jar into about half its size."""
    with zipfile.ZipFile(io.BytesIO(jar.read_bytes())) as old, zipfile.ZipFile(jar, "w") as new:
        for entry in old.infolist():
            new.writestr(entry.filename, old.read(entry))
