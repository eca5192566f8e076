"""Tests the output of `cmake --install` and `cpack`. scripts/check-bare tries it in bare Debian."""

import gzip
import subprocess
import xml.etree.ElementTree as xml

import pytest
import trimesh
from project import ROOT


def output_of(*command, **more):
    return subprocess.run(command, check=True, capture_output=True, text=True, **more).stdout


@pytest.fixture(scope="module")
def prefix(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", programs.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_installed_program_does_the_main_job_and_names_no_checkout(prefix, tmp_path):
    cli, recipe = prefix / "bin/voxelsmith-cli", "share/voxelsmith/recipes/bone-for-printing.txt"
    output_of(cli, "phantom", "--size", "96x96x96", "-o", "ct/", cwd=tmp_path)
    output_of(cli, "process", "ct", "--recipe", prefix / recipe, "--mesh", "a.stl", cwd=tmp_path)
    assert trimesh.load(tmp_path / "a.stl").is_watertight
    for program in (prefix / "bin").iterdir():
        assert str(ROOT) not in output_of("readelf", "--dynamic", program)
        assert output_of(program, "--version").startswith("Voxelsmith")


def test_the_manual_pages_have_every_option(prefix):
    for program, command in [("voxelsmith", []), ("voxelsmith-cli", ["render"])]:
        page = gzip.decompress((prefix / f"share/man/man1/{program}.1.gz").read_bytes()).decode()
        words = output_of(prefix / "bin" / program, *command, "--help").split()
        options = {word.rstrip(",;") for word in words if word.startswith("--")}
        assert len(options) > 10
        assert not [option for option in options if option.replace("-", "\\-") not in page]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("voxelsmith-cli p", "process phantom"),
        ("voxelsmith-cli process a.nii --mesh", "--mesh --mesh-surface --mesh-smooth --mesh-keep"),
        ("voxelsmith-cli process --engine c", "cuda cpu"),
        ("voxelsmith --step fill", "fill-between fill-holes"),
        ("voxelsmith-cli process a", ""),
    ],
)
def test_completion(prefix, line, expected):
    words = line.split()
    script = f"""PATH={prefix}/bin:$PATH
        source {prefix}/share/bash-completion/completions/{words[0]}
        COMP_WORDS=({line}); COMP_CWORD={len(words) - 1}
        _voxelsmith {words[0]} {words[-1]} {words[-2]}; echo "${{COMPREPLY[*]}}" """
    assert sorted(output_of("bash", "-c", script).split()) == sorted(expected.split())


def test_the_desktop_entry_is_valid_and_has_its_icon_and_types(prefix):
    entry = prefix / "share/applications/voxelsmith.desktop"
    assert output_of("desktop-file-validate", entry) == ""
    assert (
        xml.parse(prefix / "share/icons/hicolor/scalable/apps/voxelsmith.svg")
        .getroot()
        .get("viewBox")
    )
    for kind in xml.parse(prefix / "share/mime/packages/voxelsmith.xml").getroot():
        assert f"{kind.get('type')};" in entry.read_text()


def test_the_package_depends_on_its_libraries_but_not_on_mpi_or_a_driver(programs, tmp_path):
    output_of("cpack", "--config", programs.parent / "CPackConfig.cmake", cwd=tmp_path)
    [package] = tmp_path.glob("voxelsmith_*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ["libdcmtk", "libqt6widgets6", "libegl1"])
    assert not any(name in depends for name in ["mpi", "nvidia", "cuda"])
    assert "third-party/libcli11-dev" in output_of("dpkg-deb", "--contents", package)
