"""Redraw the picture of the clams report, and print the figures that the manual quotes.

Run `python -m docs.images.draw_report`, with LASSOLAB_REFERENCE_DATA set.
"""

import re
import tempfile
from pathlib import Path

import pandas as pd
from PIL import Image, ImageOps

from benchmarks.harness import print_markdown, reference_folder
from lassolab.study import Study
from tests.report.browser import screenshot

SET = "seismic_bumps_umap_17"
CREDIT = "Lassos by the participants of Jeon et al., “CLAMS”, doi:10.1109/TVCG.2023.3327201."


def write_report(name, scratch):
    Study.import_into(scratch / f"{name}.db", reference_folder() / "data" / "people" / name)
    with Study(scratch / f"{name}.db") as study:
        return study.report(scratch / name).parent


def redraw(folder):
    """The top of the page, and one of its sets."""
    page = (folder / "index.html").read_text("utf-8")
    (card,) = (s for s in re.findall(r"(?s)<article.*?</article>", page) if f">{SET}<" in s)
    top = page[: page.index("</picture>")]
    excerpt, png = folder / "excerpt.html", folder / "excerpt.png"
    excerpt.write_text(f'{top}</picture>{card}<p class="notes">{CREDIT}</p>', "utf-8")
    screenshot(excerpt, png, 1120, 2400)
    image = Image.open(png).convert("RGB")
    bottom = ImageOps.invert(image).getbbox()[3] + 24
    image = image.crop((0, 0, image.width, bottom)).quantize(256, Image.Quantize.FASTOCTREE)
    image.putpalette([255 if value > 250 else value for value in image.getpalette()])  # white page
    image.save(Path(__file__).with_name("report.png"))


def figures(folder):
    ranking, sets, people, k = (
        pd.read_csv(folder / "tables" / f"{name}.csv")
        for name in ("ranking", "sets", "people", "k")
    )
    ranking = ranking.set_index("method")
    stock = ranking[(ranking["role"] == "method") & (ranking.index != "perceptual")]

    def scored(method, named=False):
        row = ranking.loc[method]
        ends = f"{100 * row.ce_gap_closed_low:.0f} to {100 * row.ce_gap_closed_high:.0f}"
        text = f"{row.ce:.3f}, {row.ce_gap_closed:.0%} ({ends})"
        return f"`{method}`: {text}" if named else text

    repeats = people["self_ari"].dropna()
    edges = ranking.loc[["best single answer", "other people"], "ce"]
    return {
        "the ceiling": " to ".join(f"{edge:.3f}" for edge in edges),
        "the best stock method that was told k": scored(stock["ce"][stock.told_k].idxmin(), True),
        "the best with no help": scored(stock["ce"][~stock.told_k].idxmin(), True),
        "`hdbscan`": scored("hdbscan"),
        "the floor": f"{ranking['ce'][ranking['role'] == 'floor'].min():.3f}",
        "mean ARI between two people": f"{sets['mean_ari'].mean():.2f}",
        "mean ARI with one's own repeat": f"{repeats.mean():.2f}" if len(repeats) else "no repeats",
        "people in a set's largest family": f"{sets['top_share'].mean():.0%}",
        "clusters in a person's answer": f"{(k['k'] * k['share']).sum() / len(sets):.1f}",
        "clusters in the consensus": f"{sets['consensus_k'].mean():.1f}",
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: write_report(name, Path(scratch)) for name in ("clams", "marupudi")}
        redraw(folders["clams"])
        found = pd.DataFrame({f"`{name}`": figures(folder) for name, folder in folders.items()})
    print_markdown(["", *found], found.itertuples())
