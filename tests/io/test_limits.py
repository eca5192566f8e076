"""Tests that the error for an oversized input names the limit that it exceeds."""

import shutil
import zipfile

import oversized
import pytest
import scans


@pytest.mark.parametrize("make", oversized.MAKERS)
def test_an_input_past_a_limit_is_refused_by_its_name(cli, tmp_path, make):
    arguments, words = make(tmp_path)
    assert words in cli("process", *arguments, "-o", "out.nii", status=1).stderr
    shutil.rmtree(tmp_path)


def test_dicom_nested_to_the_limit_opens(cli, tmp_path):
    assert "6x5x1" in cli("info", *oversized.nested_slice(tmp_path, 200)).stdout


def test_no_entry_of_a_zip_is_unpacked_outside_its_folder(cli, tmp_path):
    (temporary := tmp_path / "deep/tmp").mkdir(parents=True)
    scan = scans.write_nifti(oversized.SMALL, tmp_path / "scan.nii").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ["../up.nii", "a/../../../up.nii", f"{tmp_path}/absolute.nii", "..\\back.nii"]:
            archive.writestr(zipfile.ZipInfo(name), scan)
    before = set(tmp_path.rglob("*"))
    assert cli("info", "a.zip", env={"TMPDIR": str(temporary)}).stdout.count("6x5x4") == 4
    assert set(tmp_path.rglob("*")) == before
