import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from lassolab.core import InputError
from lassolab.core.palette import look
from lassolab.report.drawing import draw_points, house_style, new_figure, save_figure


@house_style()
def picture(path, points, labels=None, title="", **options):
    figure = new_figure(2, 2)
    axes = figure.subplots()
    draw_points(axes, points, labels, **options)
    axes.set_title(title)
    save_figure(figure, path)
    return path


def pixels_of(path, cluster):
    return np.argwhere(np.abs(imread(path)[..., :3] - to_rgb(look(cluster).colour)).max(2) < 0.02)


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_one_figure_gives_the_same_bytes_at_any_time_and_settings(tmp_path, monkeypatch, suffix):
    first = picture(tmp_path / f"a.{suffix}", np.eye(2), [0, 9], "title")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with mpl.rc_context({"font.size": 30, "savefig.bbox": "tight"}):
        second = picture(tmp_path / f"b.{suffix}", np.eye(2), [0, 9], "title")
        assert mpl.rcParams["font.size"] == 30
    assert first.read_bytes() == second.read_bytes()


def test_a_title_is_not_a_formula(tmp_path):
    assert (
        r"$\nonsense_$" in picture(tmp_path / "a.svg", np.eye(2), title=r"$\nonsense_$").read_text()
    )


@pytest.mark.parametrize("n", [3, 30_000])
@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (1e9, 1), (0, 1e-12)])
def test_x_and_y_keep_one_scale_and_y_points_up(tmp_path, n, shift, scale):
    labels = np.arange(n) % 3
    blur = np.random.default_rng(0).uniform(-0.1, 0.1, (n, 2)) * (n > 3)
    points = (np.array([[0, 0], [4, 0], [0, 2]])[labels] + blur) * scale + shift
    path = picture(tmp_path / "a.png", points, labels, size=6)
    corner, right, top = (pixels_of(path, cluster).mean(axis=0) for cluster in range(3))
    assert (right[1] - corner[1]) / (corner[0] - top[0]) == pytest.approx(2, rel=0.03)


def test_no_shape_vanishes_when_tiny(tmp_path):
    points = np.c_[np.arange(22), np.zeros(22)]
    image = imread(picture(tmp_path / "a.png", points, np.arange(22), size=1))
    inked = (image[..., :3] < 0.95).any(axis=(0, 2))
    assert np.count_nonzero(np.diff(inked.astype(int)) == 1) == 22


def test_one_unassigned_point_and_no_points(tmp_path):
    assert len(pixels_of(picture(tmp_path / "a.png", [[5, 5]], size=6), -1)) > 50
    assert imread(picture(tmp_path / "b.png", np.empty((0, 2)))).min() == 1


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="must end in"):
        picture(tmp_path / "a.doc", np.eye(2))
    assert not list(tmp_path.iterdir())
