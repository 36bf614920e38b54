"""Explains why a saved position's plan id has changed. Correction.java has the same list."""

from __future__ import annotations

import hashlib
import itertools

from ._schema import hashed_text

_REASONS = {
    "UNDATED": "an edge or node with a missing time is now in nobody's past (show_undated shows it)",
    "HELD_OUT": "as_of no longer shows the edges of held-out splits (visible='all' does)",
    "OWN_SPLIT": "a negative is no longer a link of the seeds' own split",
    "LABELS": "in a temporal plan only the seeds now carry y (show_labels gives it to all)",
    "SPLIT_END": "the seeds of a split by time now see nothing after its end (past_split_end does)",
    "OWN_GRAPH": "a negative now comes from its link's own graph",
    "ANY_REVERSE": "a link is now hidden in each relation that may be its reverse (reverse names the one)",
    "UPDATES": "a seed no longer sees the updates of a live graph that are later than its time",
    "INDICES": "the index columns of whole graphs are now shifted as edge_index is",
}


def between(before: str, now: str) -> str | None:
    """What changed, if the two ids are those of one plan before and after some corrections."""
    for count in range(1, len(_REASONS) + 1):
        for names in itertools.combinations(_REASONS, count):
            if hashlib.sha256(b"".join(map(hashed_text, (before, *names)))).hexdigest()[:32] == now:
                return "; ".join(_REASONS[name] for name in names)
    return None
