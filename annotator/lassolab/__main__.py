"""``python -m lassolab`` is the same as ``lassolab``."""

from lassolab.cli import main

if __name__ == "__main__":
    main(prog_name="lassolab")
