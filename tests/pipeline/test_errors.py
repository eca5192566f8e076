"""Bad input gets a clear error that names the cause, and nothing is lost."""

import resource
import signal
import subprocess

import pytest
import scans


@pytest.fixture(autouse=True)
def _input(tmp_path):
    scans.write_nifti(scans.random_scan(), tmp_path / "in.nii")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "no command"),
        ("proces in.nii", "did you mean 'process'"),
        ("process in.nii", "nothing to write"),
        ("process in.nii -o out.jpg", "out.jpg: unknown output format"),
        ("process in.nii -o out.nii --step blur", "unknown step 'blur'"),
        ("process in.nii -o out.nii --engine gpu", "--engine"),
        ("process in.nii -o out.nii --raw 5x5", "--raw"),
        ("process in.nii -o out.nii --type uint8", "--raw"),
        ("process in.nii -o out.nii --spacing 1,0,1", "--spacing"),
        ("process in.nii --labels out.nii", "no step makes labels"),
        ("process in.nii --step threshold -o out.nii --labels ./out.nii", "two outputs"),
        ("render in.nii -o out.nii", ".png"),
        ("render in.nii -o out.png --window 5,1", "--window"),
        ("render in.nii -o out.png --preset bones", "unknown preset"),
    ],
)
def test_wrong_usage(cli, tmp_path, arguments, words):
    assert words in cli(*arguments.split(), status=2).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["in.nii"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gone.nii -o out.nii", "gone.nii: cannot open: No such file"),
        ("in.nii -o nowhere/out.nii", "nowhere/out.nii: cannot write"),
        ("in.nii -o a_23x17x11_uint16.raw", "the voxels are 23x17x11 int16"),
        ("in.nii -o in.nii", "cannot replace its own input"),
        ("in.nii -o out.nii --recipe gone.txt", "gone.txt"),
        (
            "in.nii -o out.nii --raw 20x20x20",
            "too short: it has 8954 bytes, but 20x20x20 uint16 takes 16000",
        ),
        ("in.nii -o out.nii --raw 10x10x10", "too long"),
    ],
)
def test_failed_input_or_output(cli, tmp_path, arguments, words):
    before = (tmp_path / "in.nii").read_bytes()
    assert words in cli("process", *arguments.split(), status=1).stderr
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"in.nii": before}


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd"])
@pytest.mark.parametrize("length", [60, 300, 4000, -1])
def test_a_truncated_file(cli, tmp_path, name, length):
    cli("process", "in.nii", "-o", name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:length])
    said = cli("info", name, status=1).stderr
    assert name in said
    assert "truncated" in said


def test_damage_inside_compressed_voxels(cli, tmp_path):
    cli("process", "in.nii", "-o", "a.nii.gz")
    data = bytearray((tmp_path / "a.nii.gz").read_bytes())
    data[-6] ^= 1  # corrupts only the gzip checksum, so all voxels still decompress
    (tmp_path / "a.nii.gz").write_bytes(data)
    assert "damaged" in cli("info", "a.nii.gz", status=1).stderr


@pytest.mark.parametrize(
    ("step", "words"), [("median radius=0.2mm", "changes nothing"), ("threshold", "--labels")]
)
def test_a_step_that_leaves_no_trace_gets_a_notice(cli, step, words):
    assert words in cli("process", "in.nii", "--step", step, "-o", "out.nii").stderr


def test_a_file_in_no_known_format_points_to_raw(cli, tmp_path):
    (tmp_path / "scan.bin").write_bytes(bytes(1000))
    assert "--raw" in cli("info", "scan.bin", status=1).stderr


def test_a_failed_write_keeps_old_files_and_leaves_no_new_ones(cli, tmp_path):
    (tmp_path / "old.nii.gz").write_text("precious")

    def limit_memory_to_the_volume():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8500, 8500))

    outputs = ["-o", "old.nii.gz", "--labels", "new.nii", "--engine", "cpu"]
    done = cli(
        "process",
        "in.nii",
        "--step",
        "threshold",
        *outputs,
        status=1,
        preexec_fn=limit_memory_to_the_volume,
    )
    assert "new.nii: cannot write" in done.stderr
    assert (tmp_path / "old.nii.gz").read_text() == "precious"
    assert not (tmp_path / "new.nii").exists()


def test_an_interrupt_leaves_nothing(programs, tmp_path, engine):
    (tmp_path / "big.raw").write_bytes(scans.random_scan(size=(256, 256, 256)).values.tobytes())
    command = ["process", "big.raw", "--raw", "256x256x256", "--step", "median radius=19vox"]
    with subprocess.Popen(
        [programs / "voxelsmith-cli", *command, "--engine", engine, "-o", "out.nii"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert "notice" in process.stderr.readline()  # the scan has loaded; the step is next
        process.send_signal(signal.SIGINT)
        assert "cancelled" in process.stderr.read()
    assert process.returncode == 1
    assert sorted(file.name for file in tmp_path.iterdir()) == ["big.raw", "in.nii"]
