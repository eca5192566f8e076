"""Starts the installed window on a copy of the work."""

import os
import pathlib
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable

from ._errors import Error

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


class Window:
    """The program `voxelsmith`, running on a workspace in a folder of its own."""

    def __init__(self, save: Callable[[pathlib.Path], None]) -> None:
        program = shutil.which(os.environ.get("VOXELSMITH_WINDOW", "voxelsmith"))
        if program is None:
            raise Error(
                "The program voxelsmith is not on the PATH. Install its Debian package, which "
                "scripts/package makes, or name the program in VOXELSMITH_WINDOW."
            )
        if not any(map(os.environ.get, _DISPLAYS)):
            raise Error(
                "There is no display to open a window on. Save the work, and open it elsewhere."
            )
        # What the user saves in the window must outlive a restart, so this is no temporary folder.
        state = pathlib.Path(
            os.environ.get("XDG_STATE_HOME") or pathlib.Path.home() / ".local/state"
        )
        (state / "voxelsmith/shown").mkdir(mode=0o700, parents=True, exist_ok=True)
        self.workspace = pathlib.Path(tempfile.mkdtemp(dir=state / "voxelsmith/shown")) / "work.vxs"
        try:
            save(self.workspace)
            self._first = self._fingerprint()
            # In a session of its own, the window survives Ctrl-C in Python.
            self._process = subprocess.Popen(
                [program, self.workspace], stdin=subprocess.DEVNULL, start_new_session=True
            )
        except BaseException:
            shutil.rmtree(self.workspace.parent)
            raise

    def wait(self) -> bool:
        """Waits until the window closes, and returns whether the user saved the work in it."""
        status = self._process.wait()
        is_saved = self._fingerprint() != self._first
        if not is_saved:
            self.discard()
        if status != 0 and not is_saved:
            raise Error(
                f"The window ended with the status {status}; its messages are on standard error."
            )
        return is_saved

    def leave_open(self) -> None:
        def tidy_up() -> None:
            if self._process.wait() == 0 and self._fingerprint() == self._first:
                self.discard()

        threading.Thread(target=tidy_up, daemon=True).start()

    def discard(self) -> None:
        """Removes the copy, but nothing else that the user wrote beside it."""
        self.workspace.unlink(missing_ok=True)
        if not any(self.workspace.parent.iterdir()):
            self.workspace.parent.rmdir()

    def _fingerprint(self) -> tuple[int, int] | None:
        if not self.workspace.exists():
            return None
        status = self.workspace.stat()
        return status.st_ino, status.st_mtime_ns
