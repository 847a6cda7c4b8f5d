import argparse
import sys

from tqdm import tqdm

from bench import sweep


def main():
    parser = argparse.ArgumentParser("python -m bench.sweep", description="Rank calls by their speed beside a peer's.")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression, such as '^SVC.*CSR'")
    parser.add_argument("--worst", type=int, default=20, help="how many rows to print")
    arguments = parser.parse_args()

    results = list(tqdm(sweep.run(arguments.pattern), unit=" calls", disable=None))
    if not results:
        parser.error("no case has such a name")
    ranked = sorted(results, key=lambda result: result.margin)
    print(*ranked[: arguments.worst], sep="\n")
    print(*(result for result in ranked[arguments.worst :] if result.worse), sep="\n")
    short, worse = sum(result.margin < 1 for result in results), sum(result.worse for result in results)
    print(f"{len(results)} calls: {short} under their goal, {worse} with a worse answer")
    return bool(short or worse)


sys.exit(main())
