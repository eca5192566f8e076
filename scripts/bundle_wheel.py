"""Copies a wheel's shared libraries into it, with their notices: bundle_wheel.py WHEEL FOLDER"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from auditwheel.wheeltools import InWheelCtx

SCRIPTS = Path(__file__).resolve().parent
STAND_IN = "libvoxelsmith-stand-in.so"

MAY_BE_SHIPPED = {
    "libaec0", "libblosc1", "libbz2-1.0", "libdcmtk17", "libdeflate0", "libfmt9", "libicu72",
    "libjpeg62-turbo", "liblerc4", "liblz4-1", "liblzf1", "liblzma5", "libnifti2-2", "libopenjp2-7",
    "libpugixml1v5", "libqhull-r8.0", "libsnappy1v5", "libspng0", "libssl3", "libsz2", "libtbb12",
    "libtiff6", "libturbojpeg0", "libwebp7", "libxml2", "libzip4", "libznz3", "libzstd1",
}  # fmt: skip
"""The Debian packages whose libraries have a permissive licence. Read one before adding it."""
COMPILED_IN = ["libglm-dev", "libhdf5-dev", "libvigraimpex-dev", "nlohmann-json3-dev"]


def installed_libraries() -> dict[str, Path]:
    listed = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    return {name: Path(path) for name, path in re.findall(r"(\S+) \(.*\) => (\S+)", listed)[::-1]}


def write_tiff_without_jbig(folder: Path) -> None:
    """Debian's LibTIFF loads libjbig, which is under the GPL."""
    compiler = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{STAND_IN}"]
    subprocess.run([*compiler, SCRIPTS / "no_jbig.c", "-o", folder / STAND_IN], check=True)
    tiff = shutil.copy(installed_libraries()["libtiff.so.6"].resolve(), folder)
    subprocess.run(["patchelf", "--replace-needed", "libjbig.so.0", STAND_IN, tiff], check=True)
    (folder / "libtiff.so.6").symlink_to(tiff)


def package_of(bundled: Path) -> str:
    """The Debian package of a library, whose name auditwheel has given a hash."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", bundled.name)
    owner = subprocess.check_output(["dpkg-query", "--search", f"*/{name}"], text=True)
    return owner.split(":")[0]


def add_notices(root: Path) -> None:
    libraries = (root / "voxelsmith.libs").iterdir()
    packages = {package_of(one) for one in libraries if not one.name.startswith("libvoxelsmith")}
    if unknown := packages - MAY_BE_SHIPPED:
        sys.exit(f"The licences of these are not known to suit the wheel: {sorted(unknown)}")
    notices = next(root.glob("*.dist-info")) / "licenses/third-party"
    for package in [*packages, *COMPILED_IN]:
        shutil.copy(f"/usr/share/doc/{package}/copyright", notices / package)
    shutil.copy(SCRIPTS.parent / "docs/third-party.md", notices / "README.md")


def main(wheel: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tiff_without_jbig(folder)
        subprocess.run(
            ["auditwheel", "repair", "--wheel-dir", folder, wheel],
            env=os.environ | {"LD_LIBRARY_PATH": name},
            check=True,
        )
        [repaired] = folder.glob("*.whl")
        with InWheelCtx(repaired, target / repaired.name) as unpacked:
            add_notices(Path(unpacked.path))
    print(target / repaired.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
