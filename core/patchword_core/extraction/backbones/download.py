"""A download that resumes where it stopped and appears only once its hash is right.

The Hub's own client starts again from nothing after an interruption.
"""

import os
from http import HTTPStatus
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from huggingface_hub import constants, get_session

from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.progress import Progress

_CHUNK = 1 << 18
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_WRONG_FILE = "what arrived is not the published file"


class DownloadFailed(Exception):
    """The message is the cause, as a phrase."""


def download(url: str, path: Path, size: int, sha256: str, progress: Progress) -> None:
    """Fetch `url` to `path`, advancing `progress` by `size` bytes in all."""
    if constants.HF_HUB_OFFLINE:
        raise DownloadFailed("HF_HUB_OFFLINE is set")
    # Beside the snapshots, where other users of the Hub's cache ignore it.
    partial = path.parents[2] / "blobs" / f"{sha256}.patchword.incomplete"
    lock = FileLock(partial.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.parent.mkdir(exist_ok=True)
        _wait_for(lock, progress)
        if path.is_file() and path.stat().st_size == size:
            progress.advance(size)
            return
        _complete(url, partial, size, progress)
        if file_digest(partial) != sha256:
            partial.unlink()
            raise DownloadFailed(_WRONG_FILE)
        partial.replace(path)
    except OSError as error:
        raise PatchwordError(
            f"Could not store the download in {path.parent}: {error.strerror or error}. "
            "Make room there, or name another folder in HF_HUB_CACHE."
        ) from error
    finally:
        lock.release()


def _session() -> Any:
    try:
        return get_session()
    except OSError as error:
        named = [f"{name}={os.environ[name]}" for name in _CERTIFICATES if name in os.environ]
        raise PatchwordError(
            f"The certificates for a secure download cannot be read: {error.strerror or error}. "
            f"Correct or unset {' and '.join(named or _CERTIFICATES)}."
        ) from error


def _wait_for(lock: FileLock, progress: Progress) -> None:
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            progress.checkpoint()


def _complete(url: str, partial: Path, size: int, progress: Progress) -> None:
    with partial.open("ab") as stream:
        start = stream.tell()
        progress.advance(start)
        if start >= size:
            return
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            with _session().stream(
                "GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
            ) as response:
                if not response.is_success:
                    raise DownloadFailed(f"the server answered {response.status_code}")
                if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                    # A hotel's sign-in page must not replace what has arrived so far.
                    if response.headers.get("Content-Length", str(size)) != str(size):
                        raise DownloadFailed(_WRONG_FILE)
                    stream.truncate(0)
                    progress.advance(-start)
                for chunk in response.iter_bytes(_CHUNK):
                    stream.write(chunk)
                    progress.advance(len(chunk))
        except (PatchwordError, DownloadFailed, OSError):
            raise
        except Exception as error:  # The Hub's releases use different HTTP libraries.
            raise DownloadFailed(str(error) or type(error).__name__) from error
