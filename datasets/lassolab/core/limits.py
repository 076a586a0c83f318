"""The stated limits. Past one, lassolab refuses at once instead of running out of memory."""

MAX_POINTS = 5_000_000  # in one set
MAX_SETS = 10_000  # in one study
MAX_PARTICIPANTS = 100_000  # in one study
MAX_STROKE_VERTICES = 100_000
MAX_FILE_BYTES = 2 * 2**30  # of one input file, unpacked
MAX_CLUSTERS = 1_000_000  # in one subspace result
MAX_OVERLAPS = 100_000_000  # pairs of a hidden and a found cluster that share objects
