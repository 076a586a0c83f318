"""Drive headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.web.driver import CHROMIUM

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
]  # fmt: skip


def chromium(path, *flags):
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # as root it has no sandbox to offer
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, *FLAGS, *["--no-sandbox"] * is_root, f"--user-data-dir={profile}"]
        command += [*flags, path.resolve().as_uri()]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode()


def screenshot(path, png, width, height):
    chromium(path, f"--screenshot={png}", f"--window-size={width},{height}")


def evaluate(page, expression, width):
    """The value of a JavaScript expression in a copy of the page, once that has loaded."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(page.parent, scratch, dirs_exist_ok=True), page.name)
        script = f"onload = () => document.body.dataset.found = JSON.stringify({expression})"
        copy.write_bytes(page.read_bytes() + f"<script>{script}</script>".encode())
        dom = chromium(copy, "--dump-dom", f"--window-size={width},900")
    return json.loads(html.unescape(re.search(r' data-found="([^"]*)"', dom)[1]))
