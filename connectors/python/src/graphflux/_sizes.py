"""Sizes as users write them."""

from __future__ import annotations

import re

from ._errors import LARGEST, in_range

_FORM = re.compile(r"([0-9]{1,18}(?:\.[0-9]{1,9})?) ?(?:B?|([KMGT])(I?B|I)?)")


def parse(name: str, size: int | str) -> int:
    """Bytes, or a number and a unit: KB to TB count by 1,000, and KiB to TiB or K to T by 1,024."""
    if not isinstance(size, str | bool):
        return in_range(name, size, 0, LARGEST)
    parts = _FORM.fullmatch(str(size).upper())
    if parts is None:
        raise ValueError(f"{name} must be bytes, or a size such as '512MiB' or '2GiB', not {size!r}.")
    power = "KMGT".index(parts[2]) + 1 if parts[2] else 0
    return int(float(parts[1]) * (1000 if parts[3] == "B" else 1024) ** power)


def spell(size: int) -> str:
    for power, unit in (3, "GiB"), (2, "MiB"), (1, "KiB"):
        if size >= 1024**power:
            return f"{size / 1024**power:.1f} {unit}"
    return f"{size} bytes"
