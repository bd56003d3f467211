"""Made-up clips, written with PyAV."""

import av
import numpy as np


def write_clip(path, frames, rate=10, codec="mpeg4", tags=None, turn=0, options=None):
    """`turn` is how many degrees anticlockwise a player must turn the frames."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_avi = path.suffix.lower() == ".avi"
    flags = {} if is_avi else {"movflags": "use_metadata_tags+faststart"}
    with av.open(path, "w", options=flags) as container:
        container.metadata.update(tags or {})
        video = container.add_stream(codec, rate, options or {})
        video.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        video.bit_rate = 0 if codec == "libx264" else 2_000_000
        if turn:
            video.set_display_rotation(turn)
        for number, pixels in enumerate(frames):
            if not number:
                video.height, video.width = pixels.shape[:2]
            container.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(video.encode())
    return path


def visit(count=30, seen=range(10, 16), colour=(235, 90, 20), seed=0):
    """A fixed view that a square crosses in the frames `seen`."""
    cells = np.random.default_rng(seed).integers(40, 170, (6, 8, 1), np.uint8)
    view = cells.repeat(12, 0).repeat(12, 1).repeat(3, 2)
    for number in range(count):
        frame = view.copy()
        if number in seen:
            left = 8 + 5 * (number - seen[0])
            frame[20:44, left : left + 24] = colour
        yield frame
