"""The chart: a panel for each kernel, with every contender's time as a multiple of ours."""

import math

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bench.comparison import OURS
from bench.report import figures

OUR_COLOUR, RIVAL_COLOUR, OTHER_COLOUR, INK = "#0072b2", "#d55e00", "#7b838c", "#1f2328"
COLUMNS = 2


def draw(results):
    outcomes = list(results.kernels.items())
    trials = [[trial for trial in o.trials if trial.size == o.headline_size] for _, o in outcomes]
    ratios = [outcome.ratio(trial) for (_, outcome), shown in zip(outcomes, trials, strict=True) for trial in shown]
    heights = [max(map(len, trials[first : first + COLUMNS])) for first in range(0, len(trials), COLUMNS)]

    # The background is opaque, so that the text can be read on a dark page.
    figure = Figure(
        (10, 1.2 + sum(0.85 + 0.23 * rows for rows in heights)), dpi=160, facecolor="white", layout="constrained"
    )
    figure.get_layout_engine().set(w_pad=0.12, h_pad=0.08)
    grid = figure.add_gridspec(len(heights), COLUMNS, height_ratios=heights)
    for place, ((title, outcome), shown) in enumerate(zip(outcomes, trials, strict=True)):
        axes = figure.add_subplot(grid[place])
        # One scale serves every panel, with room on the right for a label.
        draw_scale(axes, min(ratios) / 1.5, max(ratios) * 6)
        draw_panel(axes, title, outcome, shown)
        axes.set_ylim(heights[place // COLUMNS] - 0.4, -0.6)

    figure.suptitle(
        f"Time taken, as a multiple of brisklearn's (log scale; {results.cores} cores of {results.cpu})", color=INK
    )
    keys = {
        OURS: marker(OUR_COLOUR),
        "fastest peer whose answer is as good": marker(RIVAL_COLOUR),
        "others": marker(OTHER_COLOUR),
        "worse answer": marker(OTHER_COLOUR, filled=False),
    }
    handles = [Line2D([], [], label=label, **style) for label, style in keys.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False, handletextpad=0)
    return figure


def marker(colour, filled=True):
    return {
        "marker": "o",
        "linestyle": "",
        "markersize": 7,
        "color": colour,
        "markerfacecolor": colour if filled else "white",
    }


def draw_scale(axes, low, high):
    powers = [10**power for power in range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)]
    axes.set(xscale="log", xlim=(low, high))
    axes.set_xticks(powers, [f"{power:,}×" for power in powers])
    axes.minorticks_off()
    axes.grid(axis="x", color="#e4e7ea")
    axes.axvline(1, color=OUR_COLOUR, linewidth=0.8)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=9, labelcolor=INK)


def draw_panel(axes, title, outcome, trials):
    size = outcome.headline_size
    rival, trials = outcome.rival(size), sorted(trials, key=lambda trial: trial.seconds)
    axes.set_title(f"{title}, {size:,} {outcome.unit}", loc="left", fontsize=11, fontweight="bold", color=INK)
    axes.set_yticks(range(len(trials)), [trial.name for trial in trials])
    for row, trial in enumerate(trials):
        colour = OUR_COLOUR if trial.name.startswith(OURS) else RIVAL_COLOUR if trial is rival else OTHER_COLOUR
        ratio, label = outcome.ratio(trial), figures.duration(trial.seconds)
        axes.plot([1, ratio], [row, row], color=colour, linewidth=1.2)
        axes.plot(ratio, row, **marker(colour, outcome.is_good(trial)))
        axes.annotate(
            f"{label} ({figures.times(ratio)})" if trial is rival else label,
            (max(ratio, 1), row),
            (7, 0),
            textcoords="offset points",
            verticalalignment="center",
            fontsize=9,
            fontweight="bold" if trial is rival else "normal",
            color=colour if trial is rival else INK,
        )
