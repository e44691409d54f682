"""How often the checks catch a fault, and warn without one: `python -m benchmarks.checks`.

Every run is a whole synthetic evaluation through `evalsheet.evaluate`. The exit status is 1 if
a target is missed.
"""

import argparse
import sys
import zlib
from collections import Counter

import numpy as np

import evalsheet
from benchmarks.checks.faults import FAULTS, LIMITS, TUNING
from benchmarks.checks.sound import SOUND
from evalsheet.wording import percent

LEAST_CAUGHT, MOST_WARNED = 0.9, 0.05


def flagged_in(title, make, runs, seed):
    """The flagged findings of each run. A scenario's runs do not depend on the other scenarios."""
    random = np.random.default_rng([seed, zlib.crc32(title.encode())])
    for _ in range(runs):
        yield [own for own in evalsheet.evaluate(make(random)).findings if own.status == "flagged"]


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def least_caught(heading, scenarios, runs, seed):
    print_header("Check", heading, "Runs", "Flagged")
    rates = []
    for title, (check, make) in scenarios.items():
        # Most rules are arithmetic on a clear case: the runs go to those that weigh chance.
        own_runs = runs if check in (TUNING, "slice-gap", "unproven-improvement") else runs // 4
        found = flagged_in(title, make, own_runs, seed)
        rates.append(np.mean([any(own.check == check for own in run) for run in found]))
        print_row(f"`{check}`", title, own_runs, percent(rates[-1]))
    return min(rates, default=1)


def share_warned(scenarios, runs, seed):
    print_header("Sound evaluation", "Runs", "Any warning or error", "From")
    rates = []
    for title, (_, make) in scenarios.items():
        found = flagged_in(title, make, runs, seed)
        warned = [{own.check for own in run if own.severity != "note"} for run in found]
        rates.append(np.mean([bool(checks) for checks in warned]))
        causes = Counter(check for checks in warned for check in sorted(checks)).most_common()
        print_row(title, runs, percent(rates[-1]), ", ".join(f"`{c}` {n}" for c, n in causes))
    if not rates:
        return 0
    overall = np.mean(rates)
    print_row("**All**", f"{runs * len(rates):,}", f"**{percent(overall)}**", "")
    return overall


def main():
    parser = argparse.ArgumentParser(__package__, description=__doc__)
    parser.add_argument("--runs", type=int, default=300, help="for each scenario")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="part of a title or a check, or `sound`")
    options = parser.parse_args()
    faults, sound, limits = (
        {title: own for title, own in table.items() if options.only in f"{title} {own[0]}"}
        for table in (FAULTS, SOUND, LIMITS)
    )
    caught = least_caught("Planted fault", faults, options.runs, options.seed)
    warned = share_warned(sound, options.runs, options.seed)
    least_caught("Case outside the targets", limits, options.runs, options.seed)
    return int(caught < LEAST_CAUGHT or warned > MOST_WARNED)


if __name__ == "__main__":
    sys.exit(main())
