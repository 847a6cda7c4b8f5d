import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from bench import report, sweep
from bench.report import chart, page
from bench.report.measure import measure
from bench.report.results import Results

ROOT = Path(__file__).parents[2]
SCRATCH = ROOT / ".benchmarks"


def write(results, readme, folder):
    """Write the README, the page and the chart under `folder`."""
    image = folder / "docs" / page.CHART
    image.parent.mkdir(parents=True, exist_ok=True)
    chart.draw(results).savefig(image)
    (folder / "docs/benchmarks.md").write_text(page.benchmarks_page(results), encoding="utf-8")
    (folder / "README.md").write_text(page.with_speed_section(readme, results), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser("python -m bench.report", description=report.__doc__)
    add = parser.add_argument
    add("--save", type=Path, metavar="FILE", help="where to keep the raw results (default: in .benchmarks)")
    add("--load", type=Path, metavar="FILE", help="write from saved results, and time nothing")
    add("--sweep", default="", metavar="REGEX", help="run only the sweep's cases that match; '^$' for none")
    add("--quick", action="store_true", help="try the report out on small inputs, and write to .benchmarks/quick")
    arguments = parser.parse_args()

    if arguments.load:
        results = Results.load(arguments.load)
    elif sys.platform != "linux":
        parser.error("timing needs Linux, whose /proc tells the peak memory")
    else:
        raw = arguments.save or SCRATCH / ("quick.json" if arguments.quick else "results.json")
        results = measure(arguments.quick)
        results.save(raw)  # the sweep runs in this process, and a crash there must not lose the rest
        print(f"The raw results are in {raw}", flush=True)
        results.sweep_pattern = arguments.sweep
        results.sweep = list(tqdm(sweep.run(arguments.sweep), "sweep", unit=" calls", disable=None))
        results.save(raw)

    folder = SCRATCH / "quick" if results.quick else ROOT
    write(results, (ROOT / "README.md").read_text(encoding="utf-8"), folder)
    print(f"Wrote README.md, docs/benchmarks.md and docs/{page.CHART} in {folder}")
    for failure in results.failures:
        print(f"Failed: {failure}")
    return bool(results.failures)


if __name__ == "__main__":
    sys.exit(main())
