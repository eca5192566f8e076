"""Tests the recipes in data/recipes on real scans and on analytic phantoms."""

from pathlib import Path

import nrrd
import numpy as np
import pytest
import scans
import trimesh
from jobs import rows_of, scan_of

RECIPES = Path(__file__).parents[2] / "data/recipes"


@pytest.fixture
def run(cli, tmp_path, engine):
    def measures(scan, recipe, *options):
        cli(
            "process",
            scan,
            "--engine",
            engine,
            "--recipe",
            RECIPES / f"{recipe}.txt",
            "--measures",
            "m.csv",
            *options,
        )
        return {row["name"]: row for row in rows_of(tmp_path / "m.csv")}

    return measures


def test_the_head_phantom_becomes_one_closed_shell(run, real_scan, tmp_path):
    measures = run(real_scan("ct_head_phantom"), "bone-for-printing", "--mesh", "skull.ply")
    assert measures["bone"]["volume_mm3"] == pytest.approx(383_895, abs=50)  # SciPy's result
    mesh = trimesh.load(tmp_path / "skull.ply")
    assert (mesh.is_watertight, mesh.body_count) == (True, 1)
    assert 375_000 < mesh.volume < 390_000


def test_lungs_match_the_labels_of_the_chest_ct(run, real_scan, tmp_path):
    folder = real_scan("nrrd_chest_ct")
    measures = run(folder / "ct-64.nrrd", "lungs", "--labels", "lungs.nrrd")
    found = scans.read(tmp_path / "lungs.nrrd").values > 0
    values, labels = (nrrd.read(str(folder / name))[0] for name in ("ct-64.nrrd", "lm-64.nrrd"))
    assert 2 * (found & (labels > 0)).sum() / (found.sum() + (labels > 0).sum()) >= 0.95
    assert measures["under_950"]["fraction"] == pytest.approx((values[found] < -950).mean())


def test_lungs_leave_out_the_trachea_and_the_air_outside(run, tmp_path):
    x, y, z = (np.indices((130, 90, 110)).T * 2.0 - [130, 90, 90]).T
    lungs = ((abs(x) - 62) / 42) ** 2 + (y / 55) ** 2 + (z / 80) ** 2 < 1
    trachea = (np.hypot(x, y) < 8.5) & (z > 20)
    bronchi = (np.hypot(y, z - 20) < 6) & (abs(x) < 40)
    body = (x / 120) ** 2 + (y / 80) ** 2 < 1
    values = np.select([trachea | bronchi | ~body, lungs], [-1000, -850], 40).astype("int16")
    run(
        scans.write_nifti(scan_of(values, (2, 2, 2)), tmp_path / "ct.nii"),
        "lungs",
        "--labels",
        "l.nii",
    )
    found = scans.read(tmp_path / "l.nii").values > 0
    assert found[lungs].mean() > 0.99
    assert not found[trachea | ~body].any()


def test_the_micro_ct_gives_the_known_statistics(cli, real_scan, tmp_path, engine):
    steps = ["--step=otsu", "--step=thickness", "--table", "t.csv", "--engine", engine]
    cli("process", real_scan("tiff_microct_bone"), "--spacing", "0.0195,0.0195,0.0195", *steps)
    (row,) = rows_of(tmp_path / "t.csv")
    assert row["voxels"] == 97161
    assert row["mean"] == pytest.approx(0.152, abs=0.0005)


def noisy(mask, folder):
    values = 1000 * mask + np.random.default_rng(0).normal(200, 60, mask.shape)
    return scans.write_nifti(scan_of(values.astype("int16"), (0.02, 0.02, 0.02)), folder / "in.nii")


def test_trabecular_plates(run, tmp_path):
    plates = (np.indices((90, 90, 96))[2] + 3) % 24 < 6
    measures = run(noisy(plates, tmp_path), "trabecular-bone")
    assert measures["bone"]["fraction"] == pytest.approx(0.25, abs=1e-3)
    assert measures["thickness"]["mean"] == pytest.approx(6 * 0.02, abs=0.02)
    assert measures["separation"]["mean"] == pytest.approx(18 * 0.02, abs=0.02)
    assert measures["morphometry"]["bs_bv_per_mm"] == pytest.approx(2 / (6 * 0.02), rel=0.02)
    assert measures["morphometry"]["anisotropy"] > 0.9


def test_a_porous_medium_of_straight_slits(run, tmp_path):
    measures = run(noisy((np.indices((60, 40, 40))[0] + 15) % 20 >= 8, tmp_path), "porous-medium")
    assert measures["pores"]["open_porosity"] == pytest.approx(0.4, abs=1e-3)
    assert measures["pores"]["tortuosity"] == pytest.approx(1, abs=1e-3)
    assert measures["diameter"]["mean"] == pytest.approx(8 * 0.02, abs=0.002)


def balls(size, centres, radii):
    index = np.indices(size).T
    return np.any(
        [r >= np.linalg.norm(index - c, axis=-1).T for c, r in zip(centres, radii, strict=True)],
        axis=0,
    )


def test_pores_in_a_part(run, tmp_path):
    part = np.pad(np.ones((60, 50, 40), bool), 5)
    pores = balls(part.shape, [(25, 25, 25), (48, 35, 20)], [9, 6])
    dent = balls(part.shape, [(5, 45, 35)], [5])
    measures = run(noisy(part & ~pores & ~dent, tmp_path), "porosity", "--components", "c.csv")
    assert measures["pores"]["fraction"] == pytest.approx(pores.sum() / part.sum(), rel=0.05)
    diameters = [row["equivalent_diameter_mm"] / 0.02 for row in rows_of(tmp_path / "c.csv")]
    assert diameters == pytest.approx([18, 12], abs=0.5)


def test_touching_grains(run, tmp_path):
    grains = balls(
        (70, 50, 40), [(16, 20, 20), (35, 22, 20), (48, 29, 21), (69, 5, 5)], [12, 9, 7, 6]
    )
    run(noisy(grains, tmp_path), "grains", "--components", "c.csv")
    diameters = [row["equivalent_diameter_mm"] / 0.02 for row in rows_of(tmp_path / "c.csv")]
    assert diameters == pytest.approx([24, 18, 14], abs=0.8)


@pytest.mark.parametrize("file", sorted(RECIPES.iterdir()), ids=lambda file: file.stem)
def test_a_recipe_has_its_page(file):
    assert (
        f"data/recipes/{file.name}"
        in (RECIPES.parents[1] / f"docs/recipes/{file.stem}.md").read_text()
    )


def test_a_recipe_as_people_type_it(job):
    scan = scans.random_scan()
    tidy = job.labels(
        scan,
        "threshold min=1500",
        "close radius=1.5mm",
        "islands border=drop-sides",
        "crop from=1,2,3",
    )
    typed = "\ufeffTHRESHOLD Min = 1500\r\nClose radius=1500\u00a0\u00b5m\r\n"
    typed += "\r\nislands border=Drop-Sides # why\r\ncrop from=1, 2, 3"
    (job.folder / "r.txt").write_bytes(typed.encode())
    job.run(scan, [], "--recipe", "r.txt", "--labels", "typed.nrrd")
    assert np.array_equal(scans.read(job.folder / "typed.nrrd").values, tidy)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fill-hole", "did you mean 'fill-holes'"),
        ("islands minsize=3", "did you mean 'min-size'"),
        ("islands border=drop-side", "did you mean 'drop-sides'"),
        ("islands keep=1.5", "whole number"),
        ("dilate radius=2ft", "nm, um, mm, cm or vox"),
        ("unsharp amount=-1", "from 0 to 10"),
        ("clamp min=5 max=4", "min is greater than max"),
        ("grow min=5", "needs seed"),
        ("crop", "from and to"),
        ("region shape=box radius=1mm", "a box takes a size"),
        ("scissors outline=0,0,0;1,1,1;2,2,2", "not in line"),
    ],
)
def test_a_wrong_line_is_refused_before_the_scan_is_opened(cli, tmp_path, line, words):
    (tmp_path / "r.txt").write_text(f"median\n\n{line}\n")
    said = cli("process", "absent.nii", "--recipe", "r.txt", "-o", "a.nii", status=2).stderr
    assert "r.txt, line 3" in said
    assert words in said


def test_a_line_that_does_not_fit_the_scan_is_named_too(job):
    (job.folder / "r.txt").write_text("otsu\nresample spacing=0.1vox\nmedian radius=3mm\n")
    said = job.run(scans.random_scan(), [], "--recipe", "r.txt", "-o", "a.nii", status=2)
    assert "r.txt, line 3: median" in said
