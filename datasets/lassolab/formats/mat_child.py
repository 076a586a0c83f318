"""The script that parses a .mat file. It has its own process, as damage can crash SciPy's reader.

It takes the file on standard input and a limit in bytes as its argument. It answers with a pickle:
the arrays by name, or the words that say what is wrong with the file.
"""

import io
import math
import pickle
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import matlab


def main() -> None:
    """Answer for one file."""
    warnings.filterwarnings("error", "Unreadable variable")  # or SciPy would go on without it
    try:
        answer = _arrays(io.BytesIO(sys.stdin.buffer.read()), int(sys.argv[1]))
    except NotImplementedError:
        answer = "is a MATLAB 7.3 file. Save it again with -v7"
    except Exception as error:  # noqa: BLE001 - damage raises errors of every kind
        answer = f"is damaged, or is not a .mat file: {error}"
    pickle.dump(answer, sys.stdout.buffer)


def _arrays(source: io.BytesIO, most_bytes: int) -> dict[str, NDArray[Any]] | str:
    shapes = [shape for _, shape, kind in matlab.whosmat(source) if kind != "sparse"]
    if 8 * sum(map(math.prod, shapes)) > most_bytes:
        return f"is too large: the limit is {most_bytes / 2**30:g} GiB, unpacked"
    values: dict[str, Any] = {}
    for name, value in matlab.loadmat(source, simplify_cells=True, spmatrix=False).items():
        fields = value.items() if isinstance(value, dict) else ()
        values |= {f"{name}.{key}": field for key, field in fields} or {name: value}
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, np.ndarray) and not name.startswith("__")
    }


if __name__ == "__main__":
    main()
