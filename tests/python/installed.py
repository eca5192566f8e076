"""Uses the installed package in a folder with ct_folder and scan.nii.gz, for check-wheel."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import voxelsmith as vs

assert Path(vs.__file__).is_relative_to(sys.prefix)
os.environ["XDG_STATE_HOME"] = str(Path("state").resolve())

doc = vs.Document("ct_folder")
doc.gaussian(sigma="1mm").threshold(min=300)
doc.steps[0].sigma = "2mm"
assert np.array_equal(doc.labels().numpy(), doc.image().numpy() >= 300)
assert doc.table()["voxels"][0] == doc.labels().numpy().sum() > 0

steps = ["--step=gaussian sigma=2mm", "--step=threshold min=300"]
subprocess.run(["voxelsmith-cli", "process", "ct_folder", *steps, "-o", "cli.tif"], check=True)
assert np.array_equal(vs.open("cli.tif").numpy(), doc.image().numpy())

image = vs.open("scan.nii.gz")
array = image.numpy()
vs.Image(array, spacing=(0.5, 0.5, 2)).save("out.nrrd")
assert vs.open("out.nrrd").spacing == (0.5, 0.5, 2)
assert vs.median(array, radius=1)[9, 30, 30] == np.median(array[8:11, 29:32, 29:32])

doc.save("work.vxs")
doc.show()
time.sleep(3)
[window] = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
assert "work.vxs" in Path(f"/proc/{window}/cmdline").read_text()
os.kill(int(window), signal.SIGKILL)
