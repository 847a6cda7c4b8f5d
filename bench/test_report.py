"""The report's rules and its rendering, on made-up results."""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from matplotlib.image import imread

from bench import test_ica
from bench.comparison import OURS, REFERENCE, Comparison, Contender
from bench.report import chart, figures, page, suite
from bench.report.__main__ import ROOT, write
from bench.report.measure import run_trials
from bench.report.results import Outcome, Results, Trial
from bench.sweep.timing import Result

README = "# Title\n\n## Speed\n\nStale.\n\n## Limits\n\nKept.\n"


def trial(name, seconds, error=0.1, size=100, is_right=True):
    return Trial(name, not name.startswith((OURS, REFERENCE)), size, seconds, 12.0, error, is_right)


def outcome(*trials):
    return Outcome("`Model.fit`", "a table", "rows", "error rate", 0.01, list(trials))


def results_of(*trials, **fields):
    made_up = outcome(*trials)
    versions = {"Usual": "1.2", "Absent": None}
    return Results("2000-01-01", "CPU", "model 1", 4, 16, "", versions, False, {"Kernel": made_up}, [made_up], **fields)


@pytest.fixture
def results():
    return results_of(
        *(trial(OURS, 0.01), trial(page.SERIAL, 0.04), trial(REFERENCE, 0.9)),
        *(trial("Usual", 0.5), trial("Quick", 0.08), trial("Hasty", 0.02, error=0.3)),
        *(trial(OURS, 1, size=1000), trial("Quick", 0.5, size=1000)),
        sweep=[
            Result("Model", "wide", "fit", 0.002, 0.001, 1, True),
            Result("Model", "tall", "fit", 0.001, 0.003, 1, False),
            Result("Model", "tall", "predict", 0.001, 0.009, 1, False),
            Result("Unmatched", "tall", "fit", 0.001, None, 1, False),
        ],
    )


def test_the_headline_is_against_the_fastest_good_peer_at_the_largest_size_that_all_ran(results):
    for text in (page.benchmarks_page(results), page.with_speed_section(README, results)):
        assert "| Kernel | `Model.fit` | 100 rows | 10.0 ms | Quick | **8.0×** | 2.0× |" in text
        assert "is Hasty, with a worse answer (error rate 0.300, against our 0.100). The ratio to it is 2.0×." in text
        assert "Not installed, and so left out: Absent." in text


def test_a_kernels_table_shows_growth_losses_and_who_sat_out(results):
    text = page.benchmarks_page(results)
    assert "| brisklearn | 10.0 ms | 1.00 s | n<sup>2.0</sup> | 0.100 / 0.100 | 12 / 12 |" in text
    assert "| Hasty | 20.0 ms † | – | – | 0.300 / – | 12 / – |" in text
    assert "| **Times as fast as the fastest peer as good** | 8.0× | 0.50× |" in text
    assert "| **Times as fast as 1 thread** | 4.0× | – |" in text


def test_the_sweep_is_summarised_by_class_with_its_losses(results):
    text = page.benchmarks_page(results)
    assert "| `Model` | 3 | 1 | 3.0× | 0.50× | `fit` on `wide` |" in text
    assert "worse than the peer's for `Model` on `wide`." in text
    assert "Unmatched" not in text


def test_a_peer_need_not_match_an_answer_of_ours_that_beats_the_usual_one():
    found = outcome(trial(OURS, 1, error=0.05), trial("Usual", 9), trial("Quick", 3, error=0.105))
    assert found.rival(100).name == "Quick"


def test_a_wrong_answer_sets_no_pace():
    assert outcome(trial(OURS, 1), trial("Usual", 9), trial("Quick", 3, is_right=False)).rival(100).name == "Usual"


def test_a_worse_answer_of_ours_is_owned_up_to():
    worse = results_of(trial(OURS, 1, error=0.2), trial("Usual", 9), trial("Quick", 3, error=0.2))
    text = page.with_speed_section(README, worse)
    assert "| 1.00 s † | Quick | **3.0×** |" in text
    assert "our answer is worse: its error rate is 0.200, against 0.100 for Usual." in text
    assert "Our answer falls short on `Model.fit`." in text


def test_a_peer_that_fails_a_check_just_as_we_do_is_not_called_worse():
    text = page.benchmarks_page(results_of(trial(OURS, 1, is_right=False), trial("Usual", 9, is_right=False)))
    assert "our answer fails the benchmark's check" in text
    assert "with a worse answer" not in text


def test_a_narrowed_sweep_does_not_pass_for_the_whole(results):
    narrowed = replace(results, sweep_pattern="^Model")
    for text in (page.benchmarks_page(narrowed), page.with_speed_section(README, narrowed)):
        assert "only the cases that match `^Model`" in text
    assert "only the cases" not in page.benchmarks_page(results)


def test_a_run_with_no_peers_and_no_sweep_is_still_reported(tmp_path):
    write(results_of(trial(OURS, 1), failures=["Usual on `Model.fit`"]), README, tmp_path)
    text = (tmp_path / "docs/benchmarks.md").read_text(encoding="utf-8")
    assert "| 1.00 s | none | – | – |" in text
    assert "Failed, and so left out: Usual on `Model.fit`." in text


def test_only_the_readmes_speed_section_is_replaced(results):
    readme = page.with_speed_section(README, results)
    assert readme.startswith("# Title\n\n## Speed\n")
    assert readme.endswith(".\n\n## Limits\n\nKept.\n")
    assert "Stale" not in readme
    assert page.with_speed_section(readme, results) == readme
    assert "**8.0×**" in page.with_speed_section((ROOT / "README.md").read_text(encoding="utf-8"), results)
    with pytest.raises(ValueError, match="Speed"):
        page.with_speed_section("# Title\n", results)


def test_a_quick_run_says_that_its_figures_mean_nothing(results):
    assert "mean nothing" not in page.benchmarks_page(results)
    assert "mean nothing" in page.benchmarks_page(replace(results, quick=True))


def test_saved_results_come_back_whole(results, tmp_path):
    results.save(tmp_path / "raw.json")
    assert Results.load(tmp_path / "raw.json") == results


def test_the_chart_shows_each_contender_at_its_ratio_on_an_opaque_ground(results, tmp_path):
    (axes,) = chart.draw(results).axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    dots = {names[line.get_ydata()[0]]: line for line in axes.lines if line.get_marker() == "o"}
    expected = {OURS: 1, "Hasty": 2, page.SERIAL: 4, "Quick": 8, "Usual": 50, REFERENCE: 90}
    assert {name: dot.get_xdata()[0] for name, dot in dots.items()} == pytest.approx(expected)
    assert [name for name, dot in dots.items() if dot.get_markerfacecolor() == "white"] == ["Hasty"]
    write(results, README, tmp_path)
    assert imread(tmp_path / "docs" / page.CHART)[..., 3].min() == 1


@pytest.mark.parametrize(
    ("ratio", "text"), [(0.456, "0.46×"), (0.9999, "0.999×"), (1, "1.0×"), (9.96, "10×"), (1234, "1,200×")]
)
def test_ratios_are_rounded_without_hiding_a_loss(ratio, text):
    assert figures.times(ratio) == text


def test_a_peer_that_is_not_installed_does_not_enter(monkeypatch):
    monkeypatch.setattr("bench.comparison.find_spec", lambda library: None if library == "igraph" else library)
    contenders = [Contender(library, None) for library in (OURS, "igraph", "sklearn")]
    entrants = replace(suite.COMPARISONS[0], contenders=contenders).entrants(1)
    assert [contender.name for contender in entrants] == [OURS, "scikit-learn"]


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
def test_trials_run_apart_and_are_scored():
    failures = []
    trials = list(run_trials(test_ica.ICA, quick=True, failures=failures))
    assert [(trial.name, trial.is_right) for trial in trials] == [(c.name, True) for c in test_ica.ICA.contenders]
    assert failures == []


def test_the_report_has_every_comparison_of_the_suite():
    modules = [import_module(f"bench.{path.stem}") for path in Path(__file__).parent.glob("test_*.py")]
    written = {value for module in modules for value in vars(module).values() if isinstance(value, Comparison)}
    assert {(c.job, c.input) for c in written} == {(c.job, c.input) for c in suite.COMPARISONS}
    assert all(comparison.contenders[0].name == OURS for comparison in written)
