"""The file that ``graphflux tune`` writes."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import Any

from ._errors import LARGEST, in_range

SettingsPath = str | os.PathLike[str]

DEFAULT_MEMORY = 2 << 30

_VERSION = 1
_LARGEST_FILE = 1 << 16
_MOST = {"threads": 1024, "window": 1024, "memory": LARGEST, "batch_size": 2**31 - 1}


@dataclass(frozen=True)
class Settings:
    """None stands for what the file leaves out."""

    threads: int | None = None
    window: int | None = None
    memory: int | None = None
    batch_size: int | None = None
    fanout: list[int] | None = None

    @staticmethod
    def read(path: SettingsPath | None) -> Settings:
        if path is None:
            return Settings()
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"settings is the path of a file that graphflux tune wrote, not {path!r}.")
        with open(path, "rb") as file:
            text = file.read(_LARGEST_FILE + 1)
        try:
            if len(text) > _LARGEST_FILE:
                raise ValueError("Settings take at most 64 KiB.")
            return _checked(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None

    def plan(self) -> dict[str, Any]:
        keys = {"batch_size": self.batch_size, "fanout": self.fanout}
        return {key: value for key, value in keys.items() if value is not None}

    def window_unless(self, given: int | None) -> int | None:
        return self.window if given is None else given

    def memory_unless(self, given: int | None) -> int:
        return (self.memory or DEFAULT_MEMORY) if given is None else given


def _checked(keys: Any) -> Settings:
    if not isinstance(keys, dict) or type(keys.get("version")) is not int:
        raise ValueError("Settings are a JSON object with a version, as graphflux tune writes them.")
    if (version := keys.pop("version")) != _VERSION:
        raise ValueError(f"The settings have format version {version}, and this release reads {_VERSION}.")
    for key, value in keys.items():
        if key != "fanout" and key not in _MOST:
            raise ValueError(f"Unknown key {key!r}; known keys are version, {', '.join(_MOST)}, fanout.")
        if value is None:
            continue
        if key != "fanout":
            in_range(key, str(value) if isinstance(value, bool) else value, 1, _MOST[key])
        elif not isinstance(value, list) or any(type(hop) is not int or hop < -1 for hop in value):
            raise ValueError(f"fanout must be a list of whole numbers from -1 up, not {value!r}.")
    return Settings(**keys)
