"""How often the intervals cover a known mean: python -m tests.analysis.coverage"""

import numpy as np

from lassolab.analysis import estimate

SETS_DIFFER, PEOPLE_DIFFER = (1, 0.3), (0.3, 1)  # the spreads of the sets and of the people


def covered_share(shape, spreads, seen=1, studies=400):
    rng, covered = np.random.default_rng(0), []
    for seed in range(studies):
        table = rng.normal(0, spreads[0], (shape[0], 1)) + rng.normal(0, spreads[1], shape[1])
        table += rng.normal(0, 0.7, shape)
        table[rng.random(shape) > seen] = np.nan
        found = estimate(table, random_state=seed)
        covered.append(found.low < 0 < found.high)
    return np.mean(covered)


if __name__ == "__main__":
    for shape in [(30, 40), (30, 18), (30, 10), (30, 5), (10, 10), (5, 5), (30, 3)]:
        shares = (covered_share(shape, each, studies=1000) for each in (SETS_DIFFER, PEOPLE_DIFFER))
        print(f"| {shape[0]} × {shape[1]} |", *(f"{share:.0%} |" for share in shares))
