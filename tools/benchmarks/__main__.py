"""`make bench`: speed and memory against their targets. It exits with 1 if one is missed."""

import argparse
import sys
from importlib import import_module

NAMES = ("simulator", "tokens", "release", "answers", "server", "exports")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"run only these, of: {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="smaller runs")
    options, missed = parser.parse_args(), 0
    print("| Measure | Result | Target |\n|---|--:|---|")
    for name in options.names or NAMES:
        for what, value, target, met in import_module(f"tools.benchmarks.{name}").figures(
            options.quick
        ):
            missed += met is False
            print(
                f"| {what} | {value:,.{0 if value >= 100 else 2}f} | {target}{' MISSED' * (met is False)} |",
                flush=True,
            )
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
