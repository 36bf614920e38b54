"""The README's chart: a bar for each ratio, on a logarithmic axis that starts at a tie."""

import math
from html import escape

WIDTH, LABELS, BARS, TOP, STEP = 640, 170, 410, 44, 28


def bars(title: str, ratios: dict[str, float]) -> str:
    doublings = max(1, math.ceil(math.log2(max(ratios.values()))))
    bottom = TOP + STEP * len(ratios)

    def length(ratio: float) -> float:
        return BARS * max(0, math.log2(ratio)) / doublings

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(WIDTH / 2, 24, "middle", title)]
    for tick in (2**power for power in range(doublings + 1)):
        x = LABELS + length(tick)
        parts.append(f'<path d="M{x:.0f} {TOP - 6}V{bottom}" stroke="#ddd"/>')
        parts.append(text(x, bottom + 16, "middle", f"{tick}×"))
    for place, (name, ratio) in enumerate(ratios.items()):
        y = TOP + STEP * place
        parts.append(text(LABELS - 8, y + 15, "end", name))
        parts.append(f'<rect x="{LABELS}" y="{y}" width="{length(ratio):.0f}" height="20" fill="#2b6cb0"/>')
        parts.append(text(LABELS + length(ratio) + 6, y + 15, "start", f"{ratio:.1f}×"))
    size = f'width="{WIDTH}" height="{bottom + 26}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    return "\n".join([opening, *parts, "</svg>", ""])
