"""Draws our speed over each peer's. The axis is logarithmic and centred on a tie, so that a loss
takes as much room as a win of the same size."""

import math
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .results import OURS, PORTABLE, CompareError, Results

WIN, LOSS = "#0072b2", "#d55e00"
INCHES_PER_ROW = 0.17
UNPLOTTED = ("copy", "planning")


def draw(results: Results, path: Path) -> None:
    sections = [s for s in results.sections() if s not in UNPLOTTED and _peers(results, s)]
    if not sections:
        raise CompareError("there is nothing to plot: no peer was timed on these sections")
    columns = max(len(_peers(results, section)) for section in sections)
    heights = [len(results.names(section)) * INCHES_PER_ROW for section in sections]
    size = (2.5 + 3.75 * columns, sum(heights) + 0.65 * len(sections) + 0.8)
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(len(sections), columns, squeeze=False, height_ratios=heights)

    ratios = (
        results.speed_up(section, name, peer)
        for section in sections
        for name in results.names(section)
        for peer in _peers(results, section)
    )
    reach = max((abs(math.log2(ratio)) for ratio in ratios if ratio), default=0)
    for section, panels in zip(sections, grid, strict=True):
        peers = _peers(results, section)
        for panel, peer in zip(panels, peers, strict=False):
            _draw_panel(panel, results, section, peer, max(1.0, reach) * 1.25)
        for panel in panels[len(peers) :]:
            panel.set_axis_off()
        panels[0].set_yticks(range(len(results.names(section))), results.names(section))

    figure.suptitle(results.title(), fontsize=9, wrap=True)
    figure.supxlabel("clspectra's speed over the peer's: slower to the left of 1", fontsize=9)
    # Text stays text, and the same results give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": OURS}):
        figure.savefig(path, metadata={"Date": None})


def _peers(results: Results, section: str) -> list[str]:
    return [peer for peer in results.peers(section) if peer != PORTABLE]


def _draw_panel(panel: Axes, results: Results, section: str, peer: str, reach: float) -> None:
    names = results.names(section)
    ratios = [results.speed_up(section, name, peer) for name in names]
    for place, (name, ratio) in enumerate(zip(names, ratios, strict=True)):
        if ratio:
            bar = panel.barh(place, math.log2(ratio), color=WIN if ratio >= 1 else LOSS)
            panel.bar_label(bar, [f"{ratio:.2f}"], padding=2, fontsize=7)
        else:
            ours = results.best(section, name, OURS)
            absent = results.best(section, name, peer) if ours.time else ours
            text = f"{absent.library} {absent.status} "
            panel.text(0, place, text, ha="right", va="center", color=LOSS, fontsize=7)

    title = f"{section}, against {peer}"
    if timed := [ratio for ratio in ratios if ratio]:
        title += f": geometric mean {geometric_mean(timed):.2f} over {len(timed)} rows"
    panel.set_title(title, fontsize=8)
    powers = range(-int(reach), int(reach) + 1)
    panel.set_xticks(
        powers, [f"{2**power}" if power >= 0 else f"1/{2**-power}" for power in powers]
    )
    panel.set(xlim=(-reach, reach), ylim=(len(names) - 0.4, -0.6), yticks=[], axisbelow=True)
    panel.tick_params(labelsize=7)
    panel.grid(axis="x", color="0.9")
    panel.axvline(0, color="black", linewidth=0.8)
