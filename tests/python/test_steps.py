"""Every step gives the command line's result, as a method and as a function."""

import inspect
import json

import jobs
import numpy as np
import pytest
import scans
import voxelsmith as vs

pytestmark = pytest.mark.filterwarnings("ignore::voxelsmith.Notice")

START = ["threshold min=300", "region shape=ball radius=3vox label=2", "invert out=after"]
PAIRS = {"fixed": [(9, 9, 5), (20, 9, 5)], "moving": [(11, 9, 5), (22, 10, 5)]}

# The steps that need arguments, or show another type of argument: in Python, and in a recipe.
ARGUMENTS = {
    "gaussian": ({"sigma": 1.5}, "sigma=1.5vox"),
    "median": ({"radius": "1mm"}, "radius=1mm"),
    "vesselness": ({"from_": 1, "to": 2}, "from=1vox to=2vox"),
    "clamp": ({"min": np.float32(-12.5)}, "min=-12.5"),
    "calculate": ({"expr": "2 * scan - 1"}, 'expr="2 * scan - 1"'),
    "crop": ({"from_": (1, 2, 3), "to": np.array([20, 19, 18])}, "from=1,2,3 to=20,19,18"),
    "resample": ({"spacing": (2, 1, 1.5)}, "spacing=2vox,1vox,1.5vox"),
    "rotate": ({"angles": (0, 10, 20)}, "angles=0,10,20"),
    "register": ({"in_": "after"}, "in=after"),
    "transform": ({"in_": "after", "rotate": (0, 0, 5)}, "in=after rotate=0,0,5"),
    "landmarks": ({"in_": "after", **PAIRS}, "in=after fixed=9,9,5;20,9,5 moving=11,9,5;22,10,5"),
    "jacobian": ({"in_": "after"}, "in=after"),
    "threshold": ({"min": "80%", "overwrite": False}, "min=80% overwrite=no"),
    "grow": ({"seed": (2, 2, 2), "connectivity": 26}, "seed=2,2,2 connectivity=26"),
    "classify": ({"scale": 2}, "scale=2vox"),
    "paint": ({"points": [(2, 2, 2), (9, 4, 2)], "erase": True}, "points=2,2,2;9,4,2 erase=yes"),
    "scissors": ({"outline": [(0, 0, 2), (30, 0, 2), (4, 30, 2)]}, "outline=0,0,2;30,0,2;4,30,2"),
    "dilate": ({"label": [1, 2]}, "label=1,2"),
    "islands": ({"min_size": 40}, "min-size=40"),
    "lesion": ({"seed": (18, 15, 13)}, "seed=18,15,13"),
    "merge": ({"from_": 2}, "from=2"),
    "combine": ({"from_": (1, 2)}, "from=1,2"),
    "describe": ({"name": "A's b = c"}, 'name="A\'s b = c"'),
}  # fmt: skip
METHODS = [name for name in vars(vs.Document.__base__) if not name.startswith("_")]


def test_each_operation_is_a_documented_method(cli):
    operations = json.loads(cli("ops", "--json").stdout)["operations"]
    assert [operation["name"].replace("-", "_") for operation in operations] == METHODS
    for name, operation in zip(METHODS, operations, strict=True):
        method = getattr(vs.Document, name)
        assert " ".join(method.__doc__.split()).startswith(operation["help"])
        assert len(inspect.signature(method).parameters) == 1 + len(operation["parameters"])


@pytest.mark.parametrize("name", METHODS)
def test_a_method_gives_the_result_of_the_command_line(cli, ct, tmp_path, engine, name):
    keywords, text = ARGUMENTS.get(name, ({}, ""))
    source, start = ct, START + ["transform in=after rotate=3,0,0"] * (name == "jacobian")
    if name == "suv":
        tags = {"Modality": "PT", "Units": "GML", "SUVType": "BW"}
        cli("phantom", "--size", "37x31x26", "-o", "phantom.nii")
        uptake = scans.read(tmp_path / "phantom.nii")
        slices = scans.dicom_slices(uptake, CorrectedImage=["ATTN", "DECY"], **tags)
        scans.write_dicom(slices, source := tmp_path / "pet")
    if name == "saved_labels":
        cli("process", ct, "--step=otsu", "-o", source := tmp_path / "saved.vxs")
    steps = [f"--step={line}" for line in [*start, f"{name.replace('_', '-')} {text}"]]
    outputs = ["-o", "o.nrrd", "--save=after=a.nrrd", "--table=t.csv", "--summary=-"]
    summary = json.loads(cli("process", source, "--engine", engine, *steps, *outputs).stdout)

    doc = vs.Document(source, engine=engine)
    doc.steps.extend(start)
    assert getattr(doc, name)(**keywords) is doc
    for image, file in [(doc.image(), "o.nrrd"), (doc.image("after"), "a.nrrd")]:
        expected = scans.read(tmp_path / file)
        np.testing.assert_allclose(image.numpy().T, expected.values, rtol=1e-6)
        np.testing.assert_allclose(image.affine, expected.affine, atol=1e-6)
    table = doc.table()
    for number, row in enumerate(rows := jobs.rows_of(tmp_path / "t.csv")):
        assert row == {
            key: "" if own[number] != own[number] else own[number] for key, own in table.items()
        }
    assert len(rows) == len(table["label"])
    assert doc.results == summary["results"]
    assert doc.steps[-1].chose == summary["steps"][-1]["chose"]
    if name != "combine":
        cli("process", source, "--engine", engine, *steps, "--labels=l.nrrd")
        np.testing.assert_array_equal(
            doc.labels().numpy().T, scans.read(tmp_path / "l.nrrd").values
        )


@pytest.mark.parametrize("name", [name for name in METHODS if hasattr(vs, name)])
def test_a_function_gives_the_result_of_its_method(blobs, engine, name):
    keywords, _ = ARGUMENTS.get(name, ({}, ""))
    labels = (blobs > 300).astype("uint8")
    labels[10:15, 12:18, 15:22] = 2
    spacing = tuple(jobs.SPACING)
    found = getattr(vs, name)(blobs, labels=labels, spacing_mm=spacing, engine=engine, **keywords)

    doc = vs.Document(blobs, labels=labels, spacing=spacing, engine=engine)
    parameters = inspect.signature(getattr(vs._functions, name)).parameters.values()
    defaults = {own.name: own.default for own in parameters if own.default in ("all", "yes")}
    getattr(doc, name)(**defaults | keywords)
    if isinstance(found, dict):
        assert [found] == list(doc.results.values())
    else:
        [operation] = [own for own in vs._core.operations() if own.name == doc.steps[0].operation]
        expected = doc.labels() if operation.writes_labels else doc.image()
        np.testing.assert_array_equal(found, expected.numpy())
