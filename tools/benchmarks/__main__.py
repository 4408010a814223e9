"""`make bench`: speed and memory against their targets. It exits with 1 if one is missed."""

import argparse
import sys
from importlib import import_module

from tools.benchmarks import features

PARTS = ("simulator", "tokens", "server", "exports")
FEATURES = [feature.name for feature in features.FEATURES]


def print_figures(part, quick):
    """Print a part's table, and return how many of its figures miss their target."""
    print("\n| Measure | Result | Target |\n|---|--:|---|")
    missed = 0
    for what, value, target, met in import_module(f"tools.benchmarks.{part}").figures(quick):
        missed += met is False
        shown = f"{value:,.{0 if value >= 100 else 2}f}"
        print(f"| {what} | {shown} | {target}{' MISSED' * (met is False)} |", flush=True)
    return missed


def main():
    known = ["features", *PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"run only these, of: {', '.join(known)}")
    parser.add_argument("--only", nargs="+", choices=FEATURES, help="time only these features")
    parser.add_argument("--quick", action="store_true", help="smaller runs, but for the features")
    options = parser.parse_args()
    for part in set(options.parts) - set(known):
        parser.error(f"{part!r} is not a part; choose from {', '.join(known)}")
    missed = 0
    for part in options.parts or (["features"] if options.only else known):
        if part == "features":
            missed += features.print_table(options.only or ())
        else:
            missed += print_figures(part, options.quick)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
