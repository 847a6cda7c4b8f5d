"""The sweep leaves nothing out, and its cases work. `python -m bench.sweep` times them."""

import pytest

from bench.sweep import CASES
from bench.sweep.timing import Case, Entry, compare, is_worse
from tests.promises.subjects import PUBLIC

# Parts of a `Sequential`, which are timed inside one; results; and settings.
NOT_CALLED_ALONE = ("brisklearn.neural_network.", "brisklearn._")
FIRST_CASES = {case.subject: case for case in reversed(CASES)}


def test_every_public_class_and_function_has_a_case():
    called = {
        name
        for name, value in PUBLIC.items()
        if hasattr(value, "fit") or not (value.__module__.startswith(NOT_CALLED_ALONE) or hasattr(value, "_fields"))
    }
    assert called == set(FIRST_CASES)


def test_no_two_cases_share_a_name():
    assert len({case.name for case in CASES}) == len(CASES)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", FIRST_CASES.values(), ids=FIRST_CASES)
def test_the_first_case_of_each_gives_as_good_an_answer_as_its_peer(case):
    sides = [prepare() for prepare in (case.ours, case.theirs or case.ours)]
    for side in sides:
        for call in side.calls.values():
            call()
    assert list(sides[0].calls) == list(sides[1].calls)
    assert not is_worse(*sides)


@pytest.mark.parametrize(("score", "worse"), [(lambda seed: 0.5, True), (lambda seed: min(0.8 + seed, 1), False)])
def test_an_answer_is_worse_only_if_it_is_so_over_several_seeds(score, worse):
    case = Case("a", "b", lambda: Entry({"fit": list}, score), lambda: Entry({"fit": list}, lambda seed: 1))
    assert [result.worse for result in compare(case)] == [worse]
