import os
import sys

import jobs
import numpy as np
import pytest
import scans
from project import PROGRAMS
from scipy import ndimage

# The build puts the package beside the programs' folder.
PACKAGE = PROGRAMS.parent / "python"
sys.path.insert(0, str(PACKAGE))


@pytest.fixture
def package_env():
    """The environment of another Python that finds the package."""
    return os.environ | {"PYTHONPATH": f"{PACKAGE}:{os.environ.get('PYTHONPATH', '')}"}


@pytest.fixture
def blobs():
    """Bright blobs in noise, as int16 and indexed [k, j, i]."""
    random = np.random.default_rng(0)
    field = ndimage.gaussian_filter(random.normal(size=(26, 31, 37)), 2.5)
    return (600 * (field > 0) - 100 + random.normal(0, 30, field.shape)).astype("int16")


@pytest.fixture
def ct(blobs, tmp_path):
    return scans.write_nifti(jobs.scan_of(blobs.T), tmp_path / "ct.nii")
