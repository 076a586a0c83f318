#!/bin/sh
# Install the Debian packages that a job needs (venv, app, test, lint or windows), or print the line to type.
set -eu

app="libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libfreetype6 libx11-6 libx11-xcb1
     libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1
     libxcb-randr0 libxcb-render0 libxcb-render-util0 libxcb-shape0 libxcb-shm0 libxcb-sync1
     libxcb-util1 libxcb-xfixes0 libxcb-xkb1 fonts-dejavu-core"
case "$1" in
    venv) wanted="python3-venv" ;;
    app) wanted="$app" ;;
    test) wanted="$app xvfb xdotool chromium-headless-shell firefox-esr libatomic1" ;;
    lint) wanted="nodejs npm" ;;
    windows) wanted="wine wine64 binutils-mingw-w64-x86-64" ;;
esac

# On macOS and Windows, Qt's wheels are complete. On other Linuxes, lassolab names what it lacks.
command -v dpkg-query >/dev/null || exit 0

# Newer releases rename some packages, and the new ones provide the old names.
present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' | grep '^installed ' | tr , ' ')
missing=""
for package in $wanted; do
    case "$present" in
        *" $package "*) ;;
        *) missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ]; then
    as_root=""
elif [ -t 0 ]; then
    as_root="sudo"
else
    as_root="sudo -n"
fi
echo "Installing system packages:$missing"
# shellcheck disable=SC2086  # the words are meant to split
if ! { $as_root apt-get update -qq &&
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null; }; then
    printf '\nCould not install them. Type this line, then run make again:\n\n' >&2
    printf '    sudo apt-get update && sudo apt-get install%s\n\n' "$missing" >&2
    exit 1
fi
