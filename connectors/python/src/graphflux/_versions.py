"""Refuses versions of Python and of libraries that are not supported. pyproject.toml has the same ranges."""

import importlib
import re
import sys

# For each, the oldest supported release, and whether later major versions are supported too.
SUPPORTED = {
    "Python": ((3, 10), False),
    "pyarrow": ((14, 0), True),
    "torch": ((2, 1), False),
    "torch_geometric": ((2, 5), False),
}


def check(*modules: str) -> None:
    for name in modules:
        check_version(name, str(importlib.import_module(name).__version__))


def check_version(name: str, found: str) -> None:
    oldest, any_major = SUPPORTED[name]
    numbers = tuple(int(number) for number in re.findall(r"\d+", found)[:2])
    if numbers < oldest or (numbers[0] > oldest[0] and not any_major):
        later = "later" if any_major else f"later {oldest[0]}.x"
        raise ImportError(
            f"This is {name} {found}, and GraphFlux supports {name} {oldest[0]}.{oldest[1]} and {later}."
            " Install one of those."
        )


check_version("Python", sys.version.split()[0])
check("pyarrow")
