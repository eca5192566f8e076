"""Installs nvcc and the static CUDA runtime from conda-forge: fetch_cuda.py VERSION FOLDER

It takes the newest toolkit of VERSION's major release that is no newer than VERSION. PyPI would not
do: NVIDIA's packages there hold no nvcc before CUDA 13.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler


async def fetch(version: str, folder: Path) -> None:
    major = version.partition(".")[0]
    packages = await rattler.solve(
        ["conda-forge"],
        [f"cuda-version>={major},<={version}", "cuda-nvcc-impl", "cuda-cudart-static"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # The other packages are C++ runtimes, which must not shadow the system's own.
    toolkit = [one for one in packages if one.name.normalized.startswith(("cuda-", "libnv"))]
    with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
        await rattler.install(toolkit, folder, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1], Path(sys.argv[2])))
