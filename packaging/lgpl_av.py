"""Make a wheel of PyAV that holds no GPL code, for a bundle.

PyAV's own wheels link FFmpeg to the encoders x264 and x265, which are under the GPL. This builds
the same release of FFmpeg with decoders alone, and puts it in the place of the wheel's libraries.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# PyAV's compiled modules are kept, so these must be the release of FFmpeg that they were built for.
AV, FFMPEG = "19.0.2", "9.0.2"
_SHA256 = "8c3850283eb25fa026482078a04051e0be17347b09ef81a0849bec15a96e002e"
_SOURCE = f"https://ffmpeg.org/releases/ffmpeg-{FFMPEG}.tar.xz"
_LIBRARY = re.compile(r"(?:lib)?(av(?:codec|device|filter|format|util)|sw(?:resample|scale))\b")
_DECODERS = (
    "h264,hevc,vp9,mpeg4,msmpeg4v2,msmpeg4v3,h263,mpeg1video,mpeg2video,mjpeg,mjpegb,prores,dnxhd,"
    "dvvideo,ffv1,rawvideo"
)
# With no library found by itself, nothing but FFmpeg's own LGPL code can get in.
_OPTIONS = (
    "--disable-everything", "--disable-autodetect", "--disable-network", "--disable-programs",
    "--disable-doc", "--disable-debug", "--disable-static", "--enable-shared",
    "--enable-demuxer=mov,avi", f"--enable-decoder={_DECODERS}",
    "--enable-parser=h264,hevc,vp9,mpeg4video,h263,mpegvideo,mjpeg,prores,dnxhd,ffv1",
)  # fmt: skip
_SYSTEM_OPTIONS = {
    "linux": (),
    "darwin": ("--install-name-dir=@loader_path",),
    "win32": (
        "--target-os=mingw32", "--arch=x86_64", "--cross-prefix=x86_64-w64-mingw32-",
        "--extra-ldflags=-static-libgcc",
    ),
}  # fmt: skip
_MINGW_LICENCE = Path("/usr/share/doc/mingw-w64-common/copyright")
_MINGW_NOTICE = """FFmpeg's libraries hold parts of MinGW-w64's runtime (mingw-w64-crt). The
terms below are those of all of MinGW-w64, whose tools are not in this package.

"""
_NOTICE = """The FFmpeg libraries here are not those of PyAV's own wheel. They are FFmpeg {version},
under the LGPL, version 2.1 or later, built without changes from
{source}
by Patchword's packaging/lgpl_av.py, with these options:

{options}

They are based in part on the work of the Independent JPEG Group.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help=f"a copy of {_SOURCE}")
    parser.add_argument("into", type=Path, help="the folder that the wheel goes in")
    parser.add_argument("--windows", action="store_true", help="for Windows, built on Debian")
    arguments = parser.parse_args()
    if hashlib.sha256(arguments.source.read_bytes()).hexdigest() != _SHA256:
        parser.error(f"{arguments.source} is not {_SOURCE}")
    system = "win32" if arguments.windows else sys.platform
    with tempfile.TemporaryDirectory() as scratch:
        wheel = unpacked_wheel(Path(scratch), system)
        shutil.unpack_archive(arguments.source, scratch)
        source = Path(scratch, f"ffmpeg-{FFMPEG}")
        options = (*_OPTIONS, *_SYSTEM_OPTIONS[system])
        replace_libraries(wheel, source, options, system)
        replace_notices(wheel, source, options, system)
        arguments.into.mkdir(parents=True, exist_ok=True)
        python("wheel", "pack", wheel, "--build-number", "1lgpl", "--dest-dir", arguments.into)


def python(module: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", module, *arguments], check=True)


def unpacked_wheel(folder: Path, system: str) -> Path:
    platform = ("--platform", "win_amd64") if system == "win32" else ()
    python("pip", "download", f"av=={AV}", "--only-binary=:all:", "--dest", folder, *platform)
    python("wheel", "unpack", *folder.glob("av-*.whl"), "--dest", folder)
    return folder / f"av-{AV}"


def replace_libraries(wheel: Path, source: Path, options: tuple[str, ...], system: str) -> None:
    folder = wheel / ("av/.dylibs" if system == "darwin" else "av.libs")
    names = {
        match[1]: path.name for path in folder.iterdir() if (match := _LIBRARY.match(path.name))
    }
    # PyAV's modules ask for the libraries by these names, so the libraries must do the same.
    naming = [f"WHEEL_{library}={name}" for library, name in names.items()]
    naming.append("SLIBNAME_WITH_MAJOR=$(WHEEL_$(NAME))")
    if system == "linux":
        # Make, and then the shell, would each take a plain $ORIGIN for a variable.
        naming.append(r"LDSOFLAGS=-Wl,-rpath,\$$ORIGIN")
    subprocess.run(["./configure", *options], cwd=source, check=True)
    subprocess.run(["make", "--silent", f"-j{os.cpu_count()}", *naming], cwd=source, check=True)
    shutil.rmtree(folder)
    folder.mkdir()
    for library, name in names.items():
        shutil.copy(source / f"lib{library}" / name, folder)


def replace_notices(wheel: Path, source: Path, options: tuple[str, ...], system: str) -> None:
    about = wheel / f"av-{AV}.dist-info"
    # It lists the libraries that are gone.
    shutil.rmtree(about / "sboms", ignore_errors=True)
    licences = about / "licenses"
    notice = _NOTICE.format(version=FFMPEG, source=_SOURCE, options="\n".join(options))
    (licences / "FFmpeg-NOTICE.txt").write_text(notice, encoding="utf-8")
    shutil.copy(source / "LICENSE.md", licences / "FFmpeg-LICENSE.md")
    shutil.copy(source / "COPYING.LGPLv2.1", licences / "FFmpeg-COPYING.txt")
    if system == "win32":
        # The compiler links its start-up code into each library.
        terms = _MINGW_NOTICE + _MINGW_LICENCE.read_text(encoding="utf-8")
        (licences / "MinGW-w64-LICENSE.txt").write_text(terms, encoding="utf-8")


if __name__ == "__main__":
    main()
