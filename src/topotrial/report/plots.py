"""The plots that every report has: differences, ranks and cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from topotrial.report.canvas import Canvas, Look, bands, looks, number_axis
from topotrial.report.comparisons import Comparison
from topotrial.report.document import Figure
from topotrial.report.results import Results, TestSet
from topotrial.report.statistics import ranks
from topotrial.report.wording import counted, sentences, time_unit


def new_canvas(results: Results) -> Canvas:
    return Canvas(results.study["rehearsal"])


def finish(
    canvas: Canvas, results: Results, test_sets: Sequence[TestSet], name: str, title: str, *caption: str
) -> Figure:
    return Figure(name, title, sentences(*caption), canvas.pdf(), results.caveats(test_sets))


def forest(results: Results, comparisons: Sequence[Comparison]) -> Figure | None:
    if not comparisons or results.baseline is None:
        return None
    test_sets = list(dict.fromkeys(comparison.test_set for comparison in comparisons))
    canvas, look = new_canvas(results), looks(results)
    for band in bands(test_sets, 5):
        methods = [method for method in results.methods_on(band) if method != results.baseline]
        x_labels = [f"Δ {each.primary.label}" for each in band]
        plots = canvas.rows(
            [results.label(m, band) for m in methods], [each.title for each in band], x_labels
        )
        for axes, test_set in zip(plots, band, strict=True):
            own = {methods.index(each.method): each for each in comparisons if each.test_set is test_set}
            _draw_differences(axes, own, look, test_set.primary.scale)
    family = sum(not comparison.obstacle for comparison in comparisons)
    intervals = (
        "Thick lines are 95% intervals; thin lines are corrected for the study's"
        f" {counted(family, 'comparison')} and may run off the plot. A marker is filled if its thin line"
        " excludes zero, which decides the verdict"
    )
    return finish(
        canvas,
        results,
        test_sets,
        "differences",
        f"Each method minus {results.titles[results.baseline]}",
        "Markers are mean differences in the primary score, paired by fold and seed; ticks are single runs",
        "Arrows show which direction is better",
        intervals if family else "No comparison has a verdict, and so none has an interval",
        results.daggers(test_sets),
    )


def _draw_differences(axes: Axes, rows: dict[int, Comparison], look: dict[str, Look], scale: int) -> None:
    extent = [0.0]
    for row, comparison in rows.items():
        style = look[comparison.method]
        if not comparison.obstacle:
            extent += comparison.interval()
            for corrected, width in ((True, 0.5), (False, 1.8)):
                ends = np.multiply(comparison.interval(corrected), scale)
                axes.plot(ends, [row, row], color=style.colour, lw=width, solid_capstyle="butt")
        extent += [*comparison.differences]
        runs = comparison.differences * scale
        if len(runs) > 1:
            axes.plot(runs, [row] * len(runs), "|", color="#444444", ms=5.5, mew=0.35, zorder=1)
        face = style.colour if comparison.verdict in ("better", "worse") else "white"
        axes.plot(comparison.difference * scale, row, **style.line(mfc=face, ms=4.5))
    margin = 0.15 * (np.ptp(extent) or 1)
    axes.set_xlim((min(extent) - margin) * scale, (max(extent) + margin) * scale)
    axes.axvline(0, color="black", lw=0.5, zorder=1)
    number_axis(axes.xaxis, 3)


def rank_plot(results: Results) -> Figure | None:
    test_sets = [test_set for test_set in results.scored if len(test_set.ranking()) > 1]
    if len(test_sets) < 2:
        return None
    rankings = [test_set.ranking() for test_set in test_sets]
    everywhere = [method for method in results.methods if all(method in each for each in rankings)]
    columns = [(each.title, f"Rank by {each.primary.title}", _rank_ranges(each)) for each in test_sets]
    order = {
        m: np.mean([found[m][1] / len(found) for *_, found in columns if m in found] or [2])
        for m in results.methods
    }
    if overall := len(everywhere) > 1:
        table = [
            [-s.primary.sign * r[m] for s, r in zip(test_sets, rankings, strict=True)] for m in everywhere
        ]
        among = ranks(np.array(table))
        spans = {m: (row.min(), row.mean(), row.max()) for m, row in zip(everywhere, among, strict=True)}
        columns.append(("All test sets", "Mean rank", spans))
    methods = sorted(results.methods_on(test_sets), key=order.__getitem__)
    canvas, look = new_canvas(results), looks(results)
    for band in bands(columns, 6):
        titles, x_labels, spans_by_plot = zip(*band, strict=True)
        plots = canvas.rows([results.label(method, test_sets) for method in methods], titles, x_labels)
        for axes, found in zip(plots, spans_by_plot, strict=True):
            for method, span in found.items():
                axes.plot(span, [methods.index(method)] * 3, **look[method].line(markevery=[1], lw=0.7))
            axes.set_xlim(1 - 0.06 * len(found), 1.06 * len(found))
            axes.set_xticks(np.unique(np.linspace(1, len(found), 3).round()))
    return finish(
        canvas,
        results,
        test_sets,
        "ranks",
        "Ranks across datasets",
        "Markers rank the mean primary score, 1 being best; ties share a rank",
        "Lines span the ranks in single runs, so a long line is an unsteady rank",
        f"The last plot ranks only the {len(everywhere)} methods that finished on every test set; its lines"
        " span"
        " their best and worst rank" * overall,
        "A method is not ranked where it lacks runs (†)" * bool(results.daggers(test_sets)),
    )


def _rank_ranges(test_set: TestSet) -> dict[str, tuple[float, float, float]]:
    means, measure = test_set.ranking(), test_set.primary
    by_run = pd.DataFrame({method: test_set.run_scores(method, measure.name) for method in means}).dropna()
    overall = ranks(-measure.sign * np.array([*means.values()]))
    single = np.column_stack([ranks(-measure.sign * by_run.to_numpy().T), overall])
    return {method: (row.min(), row[-1], row.max()) for method, row in zip(means, single, strict=True)}


def cost_plot(results: Results) -> Figure | None:
    points = {
        test_set: {
            method: (seconds, mean_and_sd[0] * test_set.primary.scale)
            for method in test_set.expected
            if (seconds := results.cost(test_set.dataset, method))
            and (mean_and_sd := test_set.mean_and_sd(method, test_set.primary.name))
        }
        for test_set in results.scored
    }
    test_sets = [test_set for test_set, found in points.items() if len(found) > 1]
    if not test_sets:
        return None
    canvas, look = new_canvas(results), looks(results)
    shown = [method for method in results.methods if any(method in points[each] for each in test_sets)]
    canvas.legend([(results.label(method, test_sets), look[method].line(ls="", ms=4.5)) for method in shown])
    unit, length = time_unit(
        np.median([seconds for each in test_sets for seconds, _ in points[each].values()])
    )
    rows = bands(test_sets, 4 if len(shown) <= 8 else 3)
    height = 80 if len(shown) <= 8 else 120 if len(test_sets) > 2 else 190
    for band in rows:
        titles, y_labels = [each.title for each in band], [each.primary.label for each in band]
        x_labels = [f"Training time ({unit})"] * len(band)
        plots = canvas.panels(titles, y_labels, x_labels, height, len(rows[0]))
        for axes, test_set in zip(plots, band, strict=True):
            for method, (seconds, score) in points[test_set].items():
                axes.plot(seconds / length, score, **look[method].line(ms=4.5, alpha=0.85, mew=0))
            axes.margins(0.1)
            scale_axis(axes, "x", np.array([seconds for seconds, _ in points[test_set].values()]))
            scale_axis(axes, "y", np.array([score for _, score in points[test_set].values()]))
    return finish(
        canvas,
        results,
        test_sets,
        "cost",
        "Score against training time",
        "Means over runs. Times count the training steps alone, and depend on the device and on what else"
        " ran on it",
        results.daggers(test_sets),
    )


def scale_axis(axes: Axes, which: str, values: np.ndarray) -> None:
    """A logarithmic axis if a linear one would squeeze most values into a corner."""
    values = values[np.isfinite(values)]
    log = bool(len(values) and 0 < 8 * values.min() < values.max() < 1e6 * values.min())
    if log:
        axes.set(**{f"{which}scale": "log"})
        axes.autoscale_view()
    number_axis(getattr(axes, f"{which}axis"), log=log)
