"""Redraw the picture of the clams report: its top, and one of its sets.

Run `lassolab report clams.db FOLDER`, and then `python -m docs.images.draw_report FOLDER`.
"""

import re
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from tests.report.browser import screenshot

SET = "seismic_bumps_umap_17"
CREDIT = "Lassos by the participants of Jeon et al., “CLAMS”, doi:10.1109/TVCG.2023.3327201."

folder = Path(sys.argv[1]).resolve()
page = (folder / "index.html").read_text("utf-8")
top = page[: page.index("</figure>")].replace("<head>", f'<head><base href="{folder.as_uri()}/">')
(strip,) = (s for s in re.findall(r'(?s)<figure class="set".*?</figure>', page) if f">{SET}<" in s)

with tempfile.TemporaryDirectory() as scratch:
    excerpt, png = Path(scratch, "excerpt.html"), Path(scratch, "excerpt.png")
    excerpt.write_text(f'{top}</figure>{strip}<p class="notes">{CREDIT}</p>', "utf-8")
    screenshot(excerpt, png, 1120, 2200)
    image = Image.open(png).convert("RGB")
bottom = ImageOps.invert(image).getbbox()[3] + 24
image = image.crop((0, 0, image.width, bottom)).quantize(256, Image.Quantize.FASTOCTREE)
image.putpalette([255 if value > 250 else value for value in image.getpalette()])  # a white page
image.save(Path(__file__).with_name("report.png"))
