"""The stated limits. Past one, lassolab refuses at once instead of running out of memory."""

MAX_POINTS = 5_000_000  # in one set
MAX_SETS = 10_000  # in one study
MAX_PARTICIPANTS = 100_000  # in one study
MAX_STROKE_VERTICES = 100_000
MAX_FILE_BYTES = 2 * 2**30  # of one input file, unpacked
MAX_CLUSTERS = 1_000_000  # in one subspace result
MAX_OVERLAPS = 100_000_000  # pairs of a hidden and a found cluster that share objects
MAX_COLUMNS = 20_000  # in one table
MAX_RUNS = 1_000_000  # in one sweep
MAX_K = 1_000  # that a validity index may choose
MAX_SWEPT_LABELS = 60_000_000  # points times the largest k, as each k's partition is kept

# In one run of a subspace algorithm:
MAX_MEMBERS = 100_000_000  # of all clusters together
MAX_FLAGS = 400_000_000  # clusters times the data's dimensions
MAX_BINS = 1_000  # intervals of one dimension, in CLIQUE and SCHISM
MAX_SUBSPACES = 1_000_000  # that hold clusters
MAX_SEARCH_STEPS = 30_000_000_000  # comparisons in the search of subspaces: about a minute
MAX_NEIGHBOURS = 50_000_000  # pairs of neighbours that SUBCLU and INSCY hold at once
MAX_BASE_CLUSTERS = 10_000  # one-dimensional clusters that FIRES merges
MAX_PIVOT_STEPS = 5_000_000_000  # word operations in MINECLUS's search round one pivot: seconds
MAX_BOXES = 4_000  # that MINECLUS merges, or that STATPC selects from
MAX_DISTANCES = 50_000_000  # objects times clusters, in PROCLUS and P3C
MAX_STATPC_OBJECTS = 200_000  # its time grows with their square
MAX_SIGNATURES = 10_000_000  # valid combinations of intervals in P3C
