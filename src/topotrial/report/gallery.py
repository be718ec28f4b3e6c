"""Draw the stored plates: rows of pictures, and persistence diagrams."""

import numpy as np
from matplotlib.axes import Axes

from topotrial.report.canvas import LINE, WIDTH, Canvas, bands, looks, shortened
from topotrial.report.document import Figure
from topotrial.report.plate import Plate, Tile
from topotrial.report.plots import finish, new_canvas
from topotrial.report.results import Results

_GAP = 4
_SHEET = 5000


def plate_figure(results: Results, plate: Plate) -> Figure:
    canvas = new_canvas(results)
    if plate.kind == "persistence":
        _diagrams(canvas, results, plate)
    else:
        _pictures(canvas, plate)
    test_sets = [test_set for test_set in results.test_sets if test_set.dataset["name"] in plate.datasets]
    return finish(canvas, results, test_sets, plate.name, plate.title, plate.caption)


def _pictures(canvas: Canvas, plate: Plate) -> None:
    # All pictures go into one frameless plot whose units are the canvas's points: each plot costs time.
    sheet = canvas.axes(0, 0, WIDTH, _SHEET)
    sheet.set(xlim=(0, WIDTH), ylim=(_SHEET, 0), autoscale_on=False)
    sheet.set_axis_off()
    most = max(len(tiles) for _, tiles in plate.groups)
    tallest = max(
        tile.content.shape[0] / tile.content.shape[1] for _, tiles in plate.groups for tile in tiles
    )
    columns = len(bands(range(most), (6 if tallest > 0.8 else 5) if most <= 36 else 8)[0])
    pitch = min((WIDTH + _GAP - 2) / columns, 125)
    start, side = (WIDTH + _GAP - pitch * columns) / 2, pitch - _GAP
    for heading, tiles in plate.groups:
        if heading:
            canvas.text(
                start, canvas.top + LINE / 2, shortened(heading, pitch * columns), "left", style="italic"
            )
            canvas.top += LINE + 1
        for first in range(0, len(tiles), columns):
            row = tiles[first : first + columns]
            centres = [start + pitch * index + side / 2 for index in range(len(row))]
            canvas.captions([tile.title for tile in row], centres, side, 7.5)
            heights = [_picture(canvas, sheet, tile, x, side) for tile, x in zip(row, centres, strict=True)]
            canvas.top += max(heights) + 3
            canvas.captions([tile.below for tile in row], centres, side, 7)
            canvas.top += 6
    if plate.key:
        square = {"ls": "", "marker": "s", "ms": 6, "mec": "#777777", "mew": 0.3}
        canvas.legend([(label, square | {"color": colour}) for label, colour in plate.key])
    if plate.colour_bar:
        left, right, top = WIDTH / 2 - 50, WIDTH / 2 + 50, canvas.top
        ramp = np.linspace(0, 1, 128)[np.newaxis]
        sheet.imshow(ramp, "viridis", extent=(left, right, top + 6, top), aspect="auto", interpolation="none")
        canvas.text(left - 4, top + 3, plate.colour_bar[0], "right")
        canvas.text(right + 4, top + 3, plate.colour_bar[1], "left")
        canvas.top += 12


def _picture(canvas: Canvas, sheet: Axes, tile: Tile, centre: float, side: float) -> float:
    height, width = np.multiply(tile.content.shape[:2], side / max(tile.content.shape[:2]))
    left, right, top, bottom = centre - width / 2, centre + width / 2, canvas.top + 1, canvas.top + 1 + height
    sheet.imshow(tile.content, extent=(left, right, bottom, top), aspect="auto", interpolation="none")
    canvas.line([left, right, right, left, left], [top, top, bottom, bottom, top], color="#777777", lw=0.3)
    backing = {"boxstyle": "square,pad=0.08", "facecolor": "white", "linewidth": 0, "alpha": 0.8}
    placed: list[tuple[float, float]] = []
    for across, down, text in tile.marks:
        x, y = (
            np.clip(left + across * width, left + 6, right - 6),
            np.clip(top + down * height, top + 4, bottom - 4),
        )
        if all(abs(x - other_x) > 12 or abs(y - other_y) > 7 for other_x, other_y in placed):
            canvas.text(x, y, text, size=6, bbox=backing)
            placed.append((x, y))
    return height


def _diagrams(canvas: Canvas, results: Results, plate: Plate) -> None:
    look = looks(results)
    for heading, tiles in plate.groups:
        canvas.text(0, canvas.top + LINE / 2, shortened(heading, WIDTH), "left", style="italic")
        canvas.top += LINE + 1
        titles = [f"{tile.title} ({tile.below})" for tile in tiles]
        plots = canvas.panels(titles, ["Hole fills"] * len(tiles), ["Hole closes"] * len(tiles), 60, 4)
        for axes, tile in zip(plots, tiles, strict=True):
            axes.plot([0, 1], [0, 1], color="#999999", lw=0.5)
            if tile.method:
                axes.plot(*tile.content.T, **look[tile.method].line(ls="", ms=2.8, mew=0, alpha=0.6))
            else:
                axes.plot(*tile.content[:1].T, "*", color="black", mfc="white", ms=7)
            axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_ticks([0, 0.5, 1], ["0", "0.5", "1"])
