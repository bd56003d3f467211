"""Telling a network drive from a local one."""

import ctypes
import os
import sys
from pathlib import Path

_DRIVE_REMOTE = 4
_NETWORK_FILE_SYSTEMS = (
    "nfs", "cifs", "smb", "afp", "afs", "webdav", "fuse.sshfs", "9p",
    "ceph", "lustre", "gpfs", "beegfs", "fuse.glusterfs",
)  # fmt: skip


def is_on_network(path: Path) -> bool:
    real = Path(os.path.realpath(path))
    if sys.platform == "win32":
        # Listing all the drives would wait for any whose server is away.
        return bool(ctypes.windll.kernel32.GetDriveTypeW(real.anchor) == _DRIVE_REMOTE)
    else:  # noqa: RET505 - mypy checks each system's branch by itself
        import psutil

        kinds = {one.mountpoint: one.fstype for one in psutil.disk_partitions(all=True)}
        nearest = next((kinds[str(one)] for one in real.parents if str(one) in kinds), "")
        return bool(nearest.startswith(_NETWORK_FILE_SYSTEMS))
