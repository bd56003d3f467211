"""Made-up scenes with capture times, in outings."""

from PIL import ExifTags, Image

from patchword_core.demo import write_scenes

# The first two outings have every other photo keyworded. The last has none.
OUTINGS = {"2019:04:21": "Easter 2019;Ely", "2020:07:11": "Fete 2020;York", "2024:03:31": None}
EACH = 12


def write_outings(folder, subjects=True):
    """Returns each outing's files. All were taken at the first one's position but the second."""
    write_scenes(folder, range(EACH * len(OUTINGS)), captions=True, size=(96, 72))
    header, *lines = (folder / "captions.csv").read_text(encoding="utf-8").splitlines()
    rows, files = [header], [line.partition(",")[0] for line in lines]
    for number, line in enumerate(lines):
        day, words = list(OUTINGS.items())[number // EACH]
        exif, file = Image.Exif(), files[number]
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{day} 10:{number:02}:00"}
        north = 52.0 + number // EACH % 2
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (north, 0.0, 0.0), 3: "E", 4: (1.0, 0.0, 0.0)}
        with Image.open(folder / file) as image:
            image.save(folder / file, exif=exif)
        if words and number % 2 == 0:
            seen = line.partition(",")[2].strip('"').replace(",", ";")
            rows.append(f"{file},{f'{seen};' * subjects}{words}")
    (folder / "captions.csv").write_text("\n".join(rows), encoding="utf-8")
    return [files[start : start + EACH] for start in range(0, len(files), EACH)]
