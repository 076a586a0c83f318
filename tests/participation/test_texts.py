import base64
import re
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import lassolab.study
from lassolab.core import InputError
from lassolab.study import markup
from lassolab.study.file import StudyFile
from lassolab.study.protocol import Protocol, read_protocol
from lassolab.study.wording import WORDING
from tests.storage.simulated import answer, enrol, new_study


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("one\ntwo", "<p>one<br>\ntwo</p>"),
        ("    indented **text**", "<p>indented <strong>text</strong></p>"),
        ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
        ("![<b>](https://example.org/spy.png)", "<p>&lt;b&gt;</p>"),
        ("![](data:image/png;base64,AAAA)", "<p></p>"),
        ("[x](javascript:alert(1))", "<p>[x](javascript:alert(1))</p>"),
        ("[x](setup.exe)", "<p><a>x</a></p>"),
        (
            "[x](https://example.org)",
            '<p><a href="https://example.org" target="_blank" rel="noopener noreferrer">x</a></p>',
        ),
    ],
)
def test_markdown_runs_and_fetches_nothing(text, html):
    assert Protocol().html(text).strip() == html


def test_a_text_that_format_1_stored_is_shown_as_typed(tmp_path):
    stored = '{"consent":"# of sets: 2*3*4 &amp; <b>\\n7. one\\n  9. ![two](none.png)"}'
    protocol = Protocol.from_json(stored)
    shown = (
        "<p># of sets: 2*3*4 &amp;amp; &lt;b&gt;<br>7. one<br>&nbsp;&nbsp;9. ![two](none.png)</p>"
    )
    assert protocol.html(protocol.consent) == shown
    assert protocol.to_json() == stored
    again = StudyFile.create(tmp_path / "s.db", "eye", protocol).protocol()
    assert again.html(again.consent) == shown


@pytest.mark.parametrize(("markdown", "html"), [(True, "<em>Yes</em>"), (False, "*Yes*")])
def test_a_public_export_keeps_how_texts_were_shown(tmp_path, markdown, html):
    study = new_study(tmp_path / "s.db", groups={"a": {"assent": "*Yes*"}}, markdown=markdown)
    answer(enrol(study, "P1", "a"))
    study.export(tmp_path / "out", public=True)
    (definition,) = pd.read_csv(tmp_path / "out/protocols.csv").definition
    assert html in Protocol.from_json(definition).html("*Yes*")


def test_pictures_are_stored_with_the_protocol(tmp_path, lassolab):
    picture = tmp_path / "a café.png"
    Image.new("RGB", (4, 3), "red").save(picture)
    original = picture.read_bytes()
    (tmp_path / "p.toml").write_text(
        "[factors.f]\nvary = 'between'\nlevels.a = {}\n"
        """levels.b = { instructions = '![a "loop"](<a café.png>)' }""",
        encoding="utf-8",
    )
    study = StudyFile.create(tmp_path / "s.db", "eye", tmp_path / "p.toml")
    picture.unlink()
    protocol = study.protocol()
    text = protocol.settings("", {"f": "b"}).instructions
    (address,) = re.findall('<img src="(.*?)" alt="a &quot;loop&quot;">', protocol.html(text))
    assert address == f"data:image/png;base64,{base64.b64encode(original).decode()}"
    assert "base64" not in lassolab("protocol", study.path).output
    lassolab("protocol", study.path, "--out", tmp_path / "copy.toml")
    assert read_protocol(tmp_path / "copy.toml").pictures == protocol.pictures


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.png", "is no file"),
        ("https://example.org/a.png", "is no file"),
        ("p.toml", "not a whole PNG"),
        ("cut.png", "not a whole PNG"),
        ("large.png", "over 2 MiB"),
        ("a" * 300, "is no file"),
    ],
)
def test_a_bad_picture_is_named(name, cause, tmp_path):
    Image.effect_noise((50, 50), 50).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:500])
    (tmp_path / "large.png").write_bytes(bytes(markup.MAX_PICTURE_BYTES + 1))
    (tmp_path / "p.toml").write_text(f'consent = "![]({name})"')
    with pytest.raises(InputError, match=f"p.toml: the picture '{name}' .*{cause}"):
        read_protocol(tmp_path / "p.toml")


def test_every_wording_is_used():
    package = Path(lassolab.study.__file__).parents[1]
    paths = [path for path in package.rglob("*.*") if path.suffix in (".py", ".js")]
    source = "".join(p.read_text(encoding="utf-8") for p in paths if p.name != "wording.py")
    keys = [key for key in WORDING if not key.endswith("_hint")]  # a tool's is found by its name
    assert [key for key in keys if not re.search(f"[\"']{key}[\"']", source)] == []
