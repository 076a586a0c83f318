from .plan import write_example_plan as write_example_plan
from .running import run_sweep as run_sweep
from .tables import best_and_worst as best_and_worst
from .tables import best_settings as best_settings
