"""The command as its archive installs it: its standard output, and its class-data archive."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from graphflux import _class_archive, _command

DISTRIBUTION = Path(__file__).resolve().parents[3] / "distribution"
ANOTHER_USER = 12345


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    home = tmp_path_factory.mktemp("a home")
    jar = Path(_command.command()[-1])
    shutil.copytree(DISTRIBUTION / "bin", home / "bin")
    shutil.copytree(jar.with_name("lib"), home / "lib", copy_function=os.symlink)
    shutil.copy(DISTRIBUTION / "jvm.sh", home / "lib")
    shutil.copy(jar, home)
    return home / "bin/graphflux"


def run(launcher, cache, folder=None, keep=(), **variables):
    variables = os.environ | {"XDG_CACHE_HOME": str(cache), "GRAPHFLUX_JAVA_OPTS": ""} | variables
    return subprocess.run(
        [launcher, "--version"],
        capture_output=True,
        text=True,
        check=True,
        cwd=folder,
        env=variables,
        pass_fds=keep,
        umask=0,
    ).stdout


def uses_archive(launcher, cache):
    return "SharedArchiveFile=" in run(launcher, cache, GRAPHFLUX_JAVA_OPTS="-XX:+PrintCommandLineFlags")


def test_the_jvms_warnings_stay_out_of_the_results(launcher, tmp_path):
    printed = run(launcher, tmp_path, GRAPHFLUX_JAVA_OPTS="-Xms16m -Xshare:auto")
    assert printed.startswith("graphflux ")


def test_the_archive_is_made_apart_from_the_caller_and_is_for_one_user(launcher, tmp_path):
    cache = tmp_path / "a cache"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Only one JVM can have the port.
    settings = [f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false"]
    options = " ".join(f"-Dcom.sun.management.jmxremote.{each}" for each in settings)
    reader, writer = os.pipe()
    run(launcher, cache, keep=[writer], JDK_JAVA_OPTIONS=f"{options} -XX:+UseSerialGC")
    os.close(writer)
    with open(reader, "rb") as pipe:
        pipe.read()
    folder = cache / "graphflux/command"
    assert [each.suffix for each in folder.iterdir()] == [".work"]

    deadline = time.monotonic() + 90
    while [each.suffix for each in folder.iterdir()] != [".jsa"]:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert uses_archive(launcher, cache)
    made = [cache, *cache.rglob("*")]
    assert not any(each.stat().st_mode & 0o022 for each in made)

    if os.geteuid() == 0:
        os.chown(cache, ANOTHER_USER, -1)
        assert not uses_archive(launcher, cache)


@pytest.mark.parametrize("cache", ["relative", "{}/a:b:c"])
def test_no_archive_is_made_where_the_jvm_could_not_use_it(launcher, tmp_path, cache):
    run(launcher, cache.format(tmp_path), folder=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("level", range(4))
def test_the_host_takes_no_archive_that_another_user_can_replace(tmp_path, monkeypatch, level):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", "")
    command = _command.command()
    archive = _class_archive.path_for(command)
    archive.parent.mkdir(parents=True)
    archive.write_text("classes")
    assert _class_archive.apply(command) != command
    os.chown([archive, *archive.parents][level], ANOTHER_USER, -1)
    assert _class_archive.apply(command) == command


@pytest.mark.parametrize(("cache", "options"), [("a:b:c", ""), ("cache", "-agentlib:jdwp=server=y")])
def test_the_host_makes_no_archive_that_could_stop_its_start(tmp_path, monkeypatch, cache, options):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", options)
    _class_archive.apply(_command.command())
    assert not list(tmp_path.iterdir())
