"""The Markdown: docs/benchmarks.md, and the README's Speed section."""

import math
import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from string import Template

from bench.comparison import ONE_THREAD, OURS, REFERENCE
from bench.report import figures
from bench.support import MOST_CALLS, SECONDS_A_TRIAL

CHART = "images/benchmarks.png"
CHART_TEXT = "Each library's time on the six kernels, as a multiple of brisklearn's"
SERIAL = f"{OURS}, {ONE_THREAD}"
ABSENT = "–"
WORST_CALLS = 10


def benchmarks_page(results):
    sections = [kernel_section(title, outcome) for title, outcome in results.kernels.items()]
    return fill(
        "benchmarks.md",
        results,
        kernels="\n\n".join(sections),
        families=paragraphs(families_table(results.families), *caveats(results.families)),
        sweep=sweep_section(results),
        machine=machine_section(results),
        calls=MOST_CALLS,
        seconds=SECONDS_A_TRIAL,
    )


def with_speed_section(readme, results):
    section = fill("speed.md", results, others=others_in_brief(results))
    readme, found = re.subn(r"(?ms)^## Speed\n.*?(?=^## |\Z)", lambda _: section + "\n", readme)
    if found != 1:
        raise ValueError('the README must have one "## Speed" section')
    return readme


def fill(template, results, **fields):
    outcomes = results.kernels.values()
    return Template((Path(__file__).with_name("templates") / template).read_text(encoding="utf-8")).substitute(
        fields,
        warning="**These figures are from a trial run on small inputs, and mean nothing.** " if results.quick else "",
        hardware=f"{results.cores} cores of {results.cpu}",
        headlines=paragraphs(headline_table(results.kernels), *caveats(outcomes), *absences(results)),
        chart=CHART,
        chart_text=CHART_TEXT,
    )


def paragraphs(*texts):
    return "\n\n".join(texts)


def table(headings, rows):
    """Lay out a table. A heading that ends in a colon is over numbers."""
    rule = ["---:" if heading.endswith(":") else "---" for heading in headings]
    lines = [[heading.removesuffix(":") for heading in headings], rule, *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def time_cell(outcome, trial):
    return ABSENT if trial is None else figures.duration(trial.seconds) + ("" if outcome.is_good(trial) else " †")


def ratio_cell(outcome, trial, name=OURS):
    return figures.times(outcome.ratio(trial, name)) if trial and outcome.trial(name, trial.size) else ABSENT


def verdict_cells(outcome):
    """Return our time, the fastest peer that is as good, and our ratio to it."""
    size = outcome.headline_size
    rival = outcome.rival(size)
    ratio = f"**{ratio_cell(outcome, rival)}**" if rival else ABSENT
    return time_cell(outcome, outcome.trial(OURS, size)), rival.name if rival else "none", ratio


VERDICT_HEADINGS = [f"{OURS}:", "Fastest peer as good", "Times as fast:"]


def headline_table(kernels):
    rows = []
    for title, outcome in kernels.items():
        size = outcome.headline_size
        serial = ratio_cell(outcome, outcome.rival(size), SERIAL)
        rows.append([title, outcome.job, f"{size:,} {outcome.unit}", *verdict_cells(outcome), serial])
    return table(["Kernel", "Call", "Size:", *VERDICT_HEADINGS, "With ours on 1 thread:"], rows)


def caveats(outcomes):
    """Yield what a ratio alone would hide: a worse answer of ours, or a faster peer with a worse answer."""
    for outcome in outcomes:
        size = outcome.headline_size
        ours, usual = outcome.trial(OURS, size), outcome.usual(size)
        if not outcome.is_good(ours):
            verdict = "is worse" if ours.is_right else "fails the benchmark's check"
            theirs = f", against {figures.error(usual.error)} for {usual.name}" if usual else ""
            error = f"its {outcome.quality} is {figures.error(ours.error)}{theirs}"
            yield f"† On {outcome.job}, our answer {verdict}: {error}."
        if hasty := outcome.hasty_rival(size):
            yield (
                f"On {outcome.job}, the fastest peer of all is {hasty.name}, with a worse answer ({outcome.quality} "
                f"{figures.error(hasty.error)}, against our {figures.error(ours.error)}). "
                f"The ratio to it is {ratio_cell(outcome, hasty)}."
            )


def absences(results):
    if missing := [name for name, version in results.versions.items() if version is None]:
        yield f"Not installed, and so left out: {', '.join(missing)}."
    if results.failures:
        yield f"Failed, and so left out: {'; '.join(results.failures)}."


def kernel_section(title, outcome):
    sizes, rows = outcome.sizes, []
    for name in outcome.names:
        trials = [outcome.trial(name, size) for size in sizes]
        errors = " / ".join(figures.error(trial.error) if trial else ABSENT for trial in trials)
        megabytes = " / ".join(f"{trial.megabytes:,.0f}" if trial else ABSENT for trial in trials)
        rows.append([name, *(time_cell(outcome, trial) for trial in trials), growth(trials), errors, megabytes])
    ratios = {
        "the fastest peer as good": [outcome.rival(size) for size in sizes],
        f"the {REFERENCE}": [outcome.trial(REFERENCE, size) for size in sizes],
        ONE_THREAD: [outcome.trial(SERIAL, size) for size in sizes],
    }
    for label, trials in ratios.items():
        rows.append([f"**Times as fast as {label}**", *(ratio_cell(outcome, trial) for trial in trials), "", "", ""])
    headings = ["", *(f"{size:,} {outcome.unit}:" for size in sizes), "Growth:", "Error:", "Peak MB:"]
    return paragraphs(
        f"### {title}",
        f"{outcome.job}, on {outcome.input}. The error is the {outcome.quality}, and the margin is {outcome.slack:g}.",
        table(headings, rows),
    )


def growth(trials):
    """Return the power of the size that the time follows between the two largest sizes."""
    ran = [trial for trial in trials if trial]
    if len(ran) < 2:
        return ABSENT
    smaller, larger = ran[-2:]
    return f"n<sup>{math.log(larger.seconds / smaller.seconds, larger.size / smaller.size):.1f}</sup>"


def families_table(outcomes):
    rows = []
    for outcome in outcomes:
        size = outcome.headline_size
        ours, rival, usual = outcome.trial(OURS, size), outcome.rival(size), outcome.usual(size)
        both = [trial for trial in (ours, rival) if trial]
        rows.append(
            [
                outcome.job,
                f"{outcome.input[0].upper()}{outcome.input[1:]}; {size:,} {outcome.unit}",
                *verdict_cells(outcome),
                f"{outcome.quality}: {' / '.join(figures.error(trial.error) for trial in both)}",
                " / ".join(f"{trial.megabytes:,.0f}" for trial in both),
                ratio_cell(outcome, usual),
                ratio_cell(outcome, outcome.trial(REFERENCE, size)),
            ]
        )
    return table(["Call", "Input", *VERDICT_HEADINGS, "Error", "Peak MB:", "Usual:", "Reference:"], rows)


def ranked(sweep):
    """Return the calls that have a peer, slowest first."""
    return sorted((call for call in sweep if call.peer_seconds is not None), key=lambda call: call.ratio)


def sweep_in_brief(calls, pattern):
    slower = sum(call.ratio < 1 for call in calls)
    narrowing = f"This run had only the cases that match `{pattern}`. " if pattern else ""
    middle, lowest = figures.times(median(call.ratio for call in calls)), figures.times(calls[0].ratio)
    return (
        f"{narrowing}Over {len(calls):,} calls, the median ratio is {middle} and the lowest is {lowest}; "
        f"brisklearn is the slower in {f'{slower:,}' if slower else 'none'}."
    )


def sweep_section(results):
    calls = ranked(results.sweep)
    if not calls:
        return "The sweep was not part of this run."
    subjects = defaultdict(list)
    for call in calls:
        subjects[call.subject].append(call)
    summary = [
        [
            f"`{subject}`",
            len(own),
            sum(call.ratio < 1 for call in own),
            figures.times(median(call.ratio for call in own)),
            figures.times(own[0].ratio),
            f"`{own[0].call}` on `{own[0].input}`",
        ]
        for subject, own in sorted(subjects.items(), key=lambda item: item[0].lower())
    ]
    worst = [
        [
            f"`{call.subject}`",
            f"`{call.call}`",
            f"`{call.input}`",
            figures.duration(call.seconds),
            figures.times(call.ratio),
        ]
        for call in calls[:WORST_CALLS]
    ]
    worse = [f"`{call.subject}` on `{call.input}`" for call in calls if call.worse]
    return paragraphs(
        f"{sweep_in_brief(calls, results.sweep_pattern)} These have the lowest ratios:",
        table(["Class or function", "Call", "Input", f"{OURS}:", "Times as fast:"], worst),
        *([f"Our answer scored clearly worse than the peer's for {'; '.join(worse)}."] if worse else []),
        table(["Class or function", "Calls:", "Slower:", "Median:", "Lowest:", "Where it is lowest"], summary),
    )


def others_in_brief(results):
    rivals = [(outcome, outcome.rival(outcome.headline_size)) for outcome in results.families]
    ratios = sorted((outcome.ratio(rival), outcome.job) for outcome, rival in rivals if rival)
    sentences = []
    if ratios:
        low, high = (f"{figures.times(ratio)} ({job})" for ratio, job in (ratios[0], ratios[-1]))
        sentences.append(f"On {len(ratios)} jobs of the other families, the ratio runs from {low} to {high}.")
    if worse := [each.job for each in results.families if not each.is_good(each.trial(OURS, each.headline_size))]:
        sentences.append(f"Our answer falls short on {'; '.join(worse)}.")
    if calls := ranked(results.sweep):
        sentences.append("A sweep times every class and function beside scikit-learn, NetworkX or SciPy.")
        sentences.append(sweep_in_brief(calls, results.sweep_pattern))
    return "\n".join(sentences)


def machine_section(results):
    peers = ", ".join(f"{name} {version}" for name, version in results.versions.items() if version)
    return paragraphs(
        f"The run was on {results.date}, on {results.cores} cores of {results.cpu} ({results.cpu_details}) with "
        f"{results.gigabytes:.0f} GB of memory. The peers were {peers}.",
        f"```text\n{results.config}\n```",
    )
