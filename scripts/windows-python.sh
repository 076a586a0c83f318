#!/usr/bin/env bash
# Set up Windows' own CPython and wheels under Wine, and write DIR/python, which runs them on the
# sources of this checkout.
#
# usage: scripts/windows-python.sh DIR
#
# It needs Debian and micromamba. Pipe the output of DIR/python: Wine refuses a redirect to a file.
# Python is 3.11, as later ones call functions that Wine 8 lacks.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
dir=$(realpath -m "$1")
packages=$dir/py/Lib/site-packages

if ! command -v micromamba >/dev/null; then
    echo "Windows' Python comes from conda-forge. Install micromamba, and run this again." >&2
    exit 1
fi
sh "$root/scripts/system-packages.sh" windows
mkdir -p "$dir"
[ -d "$dir/py" ] ||
    micromamba create -y -q -p "$dir/py" --platform win-64 -c conda-forge --no-pyc python=3.11 icu

# pip would read the requirements' markers as Linux. uv can read them as Windows.
"$root/.venv/bin/python" -m pip install --quiet uv
"$root/.venv/bin/python" -m uv pip install --quiet --target "$packages" --python-platform windows \
    --python-version 3.11 -c "$root/constraints.txt" --reinstall-package lassolab "$root[dev]"
rm -r "$packages/lassolab"
printf 'Z:%s\n' "$root"/{annotator,datasets,metrics,storage} > "$packages/lassolab.pth"

cd "$dir"

# Wine 8 lacks two DLLs of Windows 10. These pass their calls on to ones that are there.
: | x86_64-w64-mingw32-as -o empty.o
forward() {
    { echo EXPORTS; cat; } > exports.def
    x86_64-w64-mingw32-ld --shared -e 0 -o "py/$1" empty.o exports.def
}
echo "ProcessPrng = advapi32.SystemFunction036" | forward bcryptprimitives.dll
icu=$(ls py/Library/bin | sed -n 's/^icuuc\([0-9][0-9]*\)\.dll$/\1/p')
cp py/Library/bin/icu{uc,dt}"$icu".dll py/
x86_64-w64-mingw32-objdump -p "$packages/PySide6/Qt6Core.dll" | grep -ioE '\bucnv_\w+' | sort -u |
    sed "s/.*/& = icuuc$icu.&_$icu/" | forward icuuc.dll

# Off screen, Qt finds none of Windows' fonts, and would lay out wide boxes in place of letters.
mkdir -p fonts
cp "$packages"/matplotlib/mpl-data/fonts/ttf/DejaVuSans{,-Bold}.ttf fonts/

# Compiled code is kept apart from Linux's. Qt can open no real window under Wine, which passes
# on a variable for Qt only if it has the prefix WINE.
cat > python <<END
#!/bin/sh
export NUMBA_CACHE_DIR="Z:$dir/numba" PYTHONPYCACHEPREFIX="Z:$dir/bytecode"
export WINEPREFIX="$dir/prefix" WINEDLLOVERRIDES="ucrtbase=n,b" WINEDEBUG=-all
export WINEQT_QPA_PLATFORM=offscreen WINEQT_QPA_FONTDIR="Z:$dir/fonts"
unset PYTHONDONTWRITEBYTECODE  # or each process would compile every library anew
exec wine "$dir/py/python.exe" "\$@"
END
chmod +x python
./python -c "import os, PySide6.QtWidgets; print('Ready:', os.name)" </dev/null 2>&1 | cat
