"""How often a clip's best word is right, with each test burst of the camera traps as a clip.

python tests/benchmarks/bursts_as_clips.py
"""

from collections import defaultdict

import measuring  # noqa: F401 - puts `support` on the path
from data_sets import DATA, captions_in, home_of_its_own

from patchword_core import train
from patchword_core.images.loading import load_image
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.clips import write_clip


def main():
    test = DATA / "missouri/test"
    with home_of_its_own() as scratch:
        model = train(DATA / "missouri/train", blank_is_empty=True, jobs=1)
        bursts, truth = defaultdict(list), defaultdict(set)
        for file, words in captions_in(test).items():
            clip = file.rpartition("/")[0] + ".mp4"
            bursts[clip].append(test / file)
            truth[clip].update(words)
        for clip, files in bursts.items():
            frames = (load_image(file, 512).pixels for file in files)
            write_clip(
                scratch / "clips" / clip, frames, 1, "libx264", options={"preset": "veryfast"}
            )
        right = [
            model.words[one.prediction().scores.argmax()] in truth[one.file]
            for one in annotate_folder(Stores(), scratch / "clips", model, workers=1)
            if truth[one.file]
        ]
    print(f"The best word is right for {sum(right)} of the {len(right)} clips with an animal.")


if __name__ == "__main__":
    main()
