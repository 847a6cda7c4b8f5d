from pathlib import Path

from tests.upstream.families import expected_failures

DIFFERENCES = Path(__file__).parents[2] / "docs" / "differences.md"


def test_every_reason_for_a_failure_is_on_the_page_of_differences():
    page = " ".join(DIFFERENCES.read_text(encoding="utf-8").split())
    reasons = {expected.reason for entries in expected_failures().values() for expected in entries}
    assert sorted(reason for reason in reasons if reason not in page) == []
