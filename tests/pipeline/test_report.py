"""Tests the HTML report, of one scan and of a batch."""

import base64
import io
import json
from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pytest
import scans
from jobs import rows_of, scan_of
from PIL import Image

HOSTILE = "<script>alert(1)<x>&amp;"
STEPS = ["--step=otsu", "--step=pores name=p", "--step=bone name=b"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def values(self, key):
        return [attributes[key] for _, attributes in self.tags if key in attributes]


def write_channel(path, width=4):
    values = np.zeros((20, 20, 16), "int16")
    values[2 : 2 + width, 2:7] = 900
    return scans.write_nifti(scan_of(values, (0.5, 0.5, 0.5)), path)


def test_a_report_holds_the_results_the_pictures_and_the_methods(cli, tmp_path):
    scan = write_channel(tmp_path / "a.nii")
    cli("process", scan, *STEPS, "--report", "r.html", "--summary", "s.json")
    summary, page = json.loads((tmp_path / "s.json").read_text()), Page(tmp_path / "r.html")
    assert summary["results"]["p"]["porosity"] == 0.05
    assert {"0.05", "Tortuosity factor", f"{summary['results']['b']['tb_sp_mm']:.5g}"} < set(
        page.texts
    )
    text = " ".join(page.texts)
    assert summary["program"] in text and "0.5 mm" in text and "otsu\npores name=p\n" in text
    assert f"threshold {summary['steps'][0]['chose']['threshold']:g}" in text
    sources = page.values("src")
    assert len(sources) == 3 and not page.values("href")
    axial = np.array(Image.open(io.BytesIO(base64.b64decode(sources[0].split(",")[1]))))
    assert np.array_equal(np.argwhere(axial.any(axis=2))[[0, -1]], [[48, 48], [167, 143]])


def test_text_stays_text_and_an_anonymous_report_names_no_input(cli, tmp_path):
    scan = write_channel(tmp_path / f"Doe {HOSTILE}.nii")
    steps = ["--step=otsu", f"--step=describe name={HOSTILE}", f"--step=measure name={HOSTILE}"]
    cli("process", scan, *steps, "--report", "r.html")
    page = Page(tmp_path / "r.html")
    assert not {"script", "x"} & {tag for tag, _ in page.tags}
    assert page.texts.count(HOSTILE) == 2 and f"Analysis of {scan.name}" in page.texts
    cli("process", scan, *steps, "--report", "r.html", "--anonymize")
    assert "Doe" not in (tmp_path / "r.html").read_text()


def test_a_batch_has_a_report_and_only_the_wanted_columns(cli, tmp_path):
    inputs = [write_channel(tmp_path / f"s #{width}.nii", width) for width in (4, 8)]
    (tmp_path / "r.txt").write_text("\n".join(step.removeprefix("--step=") for step in STEPS))
    batch = ["batch", "r.txt", *inputs, "--out", "out", "--report", "r.html"]
    cli(*batch, "--result-columns", "tortuosity,b_bv_tv")
    rows = rows_of(tmp_path / "out/results.csv")
    assert list(rows[0])[4:] == ["p_tortuosity", "b_bv_tv", "notices"]
    assert [row["b_bv_tv"] for row in rows] == [0.05, 0.1]
    page = Page(tmp_path / "out/r.html")
    assert "b: BV/TV" in page.texts and "p: Porosity" not in page.texts
    for link, row in zip(page.values("href"), rows, strict=True):
        assert str(row["b_bv_tv"]) in Page(tmp_path / "out" / unquote(link)).texts
    cli(*batch)
    assert rows_of(tmp_path / "out/results.csv")[1]["p_porosity"] == pytest.approx(0.1)
    assert "bv_tv" in cli(*batch, "--result-columns", "bvtv", status=2).stderr
