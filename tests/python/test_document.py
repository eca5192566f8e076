"""A document's list of steps, its tables, its pictures and its files."""

import io
import json
import tomllib
from pathlib import Path

import jobs
import numpy as np
import pydicom
import pytest
import scans
import voxelsmith as vs
from PIL import Image
from scipy import ndimage


def test_changing_a_step_reruns_the_later_ones(ct, blobs, engine):
    doc = vs.Document(ct, engine=engine).maximum(radius=1).threshold(min=300)
    doc.steps[0].radius = 2
    widest = ndimage.maximum_filter(blobs, 5, mode="nearest")
    np.testing.assert_array_equal(doc.labels(), widest >= 300)
    doc.steps[1].update(min=None, max=0)
    np.testing.assert_array_equal(doc.labels(), widest <= 0)
    doc.steps[0].enabled = False
    np.testing.assert_array_equal(doc.labels(), blobs <= 0)
    doc.steps.insert(0, "minimum")
    np.testing.assert_array_equal(
        doc.labels(), ndimage.minimum_filter(blobs, 3, mode="nearest") <= 0
    )
    del doc.steps[:2]
    assert [str(step) for step in doc.steps] == ["threshold max=0"]
    assert (doc.steps[0].min, doc.steps[0].max) == (None, 0)


def test_a_sweep_does_not_rerun_the_earlier_steps(blobs, engine):
    doc = vs.Document(blobs, engine=engine).median().threshold(min=0)
    filtered = doc.image()._volumes
    for least in range(10):
        doc.steps[1].min = least
    assert doc.image()._volumes.shares_voxels_with(filtered)
    doc.steps[0].radius = 2
    assert not doc.image()._volumes.shares_voxels_with(filtered)


def test_restore_brings_back_an_array(blobs, engine):
    np.testing.assert_array_equal(
        vs.Document(blobs, engine=engine).invert().restore().image(), blobs
    )


def test_a_table_goes_into_pandas_with_names_as_they_were_typed(ct, blobs):
    pandas = pytest.importorskip("pandas")
    name = "=1+1, Größe"
    doc = vs.Document(ct).threshold(min=530).describe(name=name)
    [row] = pandas.DataFrame(doc.table()).to_dict("records")
    assert (row["name"], row["voxels"]) == (name, (blobs >= 530).sum())
    parts = pandas.DataFrame(doc.table("components", connectivity=26))
    assert len(parts) == ndimage.label(blobs >= 530, np.ones((3, 3, 3)))[1]


def test_the_other_tables_have_rows(ct):
    doc = vs.Document(ct).threshold(min=300).measure(name="bright")
    assert doc.table("measures")["name"].tolist() == ["bright"]
    assert doc.table("measures")["voxels"] == doc.table()["voxels"]
    assert len(next(iter(doc.table("histogram").values()))) > 1
    assert len(next(iter(doc.skeleton().table("branches").values()))) > 1


def test_overlapping_labels_come_one_at_a_time(ct, blobs):
    doc = vs.Document(ct).threshold(min=300).threshold(min=0, label=2, overwrite="share")
    with pytest.raises(vs.Error, match="overlaps"):
        doc.labels().numpy()
    np.testing.assert_array_equal(doc.labels(2), 2 * (blobs >= 0))


def test_a_notebook_shows_the_labels_in_colour(ct, engine):
    def colourful(doc):
        pixels = np.asarray(Image.open(io.BytesIO(doc._repr_png_())).convert("RGB"))
        assert pixels.std() > 20
        return (np.ptp(pixels, axis=-1) > 20).mean()

    doc = vs.Document(ct, engine=engine)
    assert colourful(doc) == 0
    assert colourful(doc.threshold(min=300)) > 0.05


@pytest.mark.filterwarnings("ignore::voxelsmith.Notice")
@pytest.mark.parametrize("of_array", [False, True])
def test_a_workspace_opens_here_and_on_the_command_line(cli, ct, blobs, tmp_path, engine, of_array):
    doc = vs.Document(blobs if of_array else ct, labels=blobs > 300, engine=engine)
    doc.add_image("other", -blobs).median(in_="other").erode()
    doc.save(tmp_path / "work.vxs")
    cli("process", "work.vxs", "--labels=l.nrrd", "--save=other=o.nrrd")
    np.testing.assert_array_equal(scans.read(tmp_path / "l.nrrd").values.T, doc.labels())
    np.testing.assert_array_equal(scans.read(tmp_path / "o.nrrd").values.T, doc.image("other"))
    again = vs.Document(tmp_path / "work.vxs")
    assert again.recipe() == doc.recipe()
    np.testing.assert_array_equal(again.labels(), doc.labels())


def test_a_recipe_and_exports_are_those_of_the_command_line(cli, ct, tmp_path):
    (tmp_path / "recipe.txt").write_text(vs.Document(ct).median().otsu().recipe())
    done = cli("process", ct, "--recipe=recipe.txt", "--mesh=a.stl", "--table=a.csv", "--summary=-")
    doc = vs.Document(ct).run(tmp_path / "recipe.txt")
    doc.export(mesh=tmp_path / "b.stl", table=tmp_path / "b.csv", report=tmp_path / "b.html")
    for suffix in ("stl", "csv"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    assert doc.steps[1].chose == json.loads(done.stdout)["steps"][1]["chose"] != {}
    assert "median" in (tmp_path / "b.html").read_text()


def test_an_export_never_replaces_the_input(ct):
    before = ct.read_bytes()
    with pytest.raises(vs.Error, match="input"):
        vs.Document(ct).invert().export(output=ct)
    assert ct.read_bytes() == before


def test_an_export_never_replaces_the_labels_that_it_came_from(ct, tmp_path):
    vs.threshold(ct, min=300).save(path := tmp_path / "mask.nrrd")
    before = path.read_bytes()
    for result in (
        vs.mask(ct, labels=path),
        vs.mask(ct, labels=vs.open(path)),
        vs.erode(path),
        vs.median(vs.erode(path)),
        vs.Document(ct, labels=vs.open(path)).erode().labels(),
    ):
        with pytest.raises(vs.Error, match="input"):
            result.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "keeps_frame", "refers"),
    [
        ("gaussian", True, True),
        ("crop from=3,4,5", True, False),
        ("rotate angles=20,0,0", True, False),
        ("transform in=other translate=2,0,0", False, False),
    ],
)
def test_a_result_keeps_what_is_true_of_its_dicom(blobs, tmp_path, line, keeps_frame, refers):
    tags = {"PatientID": "P7", "StudyInstanceUID": "1.2.3", "FrameOfReferenceUID": "1.2.4"}
    scans.write_dicom(scans.dicom_slices(jobs.scan_of(blobs.T), **tags), ct := tmp_path / "ct")
    doc = vs.Document(ct, images={"other": ct})
    doc.steps.append(line)
    image = doc.image("other" if "other" in line else "scan")
    vs.Document(image, labels=image.numpy() > 300).save(tmp_path / "work.vxs")
    vs.Document(tmp_path / "work.vxs").export(labels=tmp_path / "seg.dcm")
    seg = pydicom.dcmread(tmp_path / "seg.dcm")
    assert (seg.PatientID, seg.StudyInstanceUID) == ("P7", "1.2.3")
    assert (seg.FrameOfReferenceUID == "1.2.4") == keeps_frame
    assert ("ReferencedSeriesSequence" in seg) == refers
    assert seg.pixel_array.sum() == np.sum(image.numpy() > 300)


def test_a_turned_pet_says_that_it_lost_its_times(blobs, tmp_path):
    tags = {"Modality": "PT", "Units": "BQML"}
    scans.write_dicom(scans.dicom_slices(jobs.scan_of(blobs.T), **tags), tmp_path / "pet")
    turned = vs.Document(tmp_path / "pet").rotate(angles=(20, 0, 0)).image()
    with pytest.warns(vs.Notice, match="convert it to SUV first"):
        vs.Document(turned)


def test_the_version_is_the_projects(cli):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert project["version"] == vs.__version__
    assert vs.__version__ in cli("--version").stdout
