import shutil

import numpy as np
import pytest

from patchword_core.library import Library
from patchword_core.store.catalog.images import Signature
from patchword_core.store.stores import Stores
from patchword_core.store.vectors import NO_ROW
from support.catalog_rows import add_photo
from support.made_up import paint_stripes


def test_annotating_fills_a_matrix_that_ranks_the_folder(library, folder, model):
    paint_stripes(folder / "zz-new.png", "water")
    library = Library(Stores(), folder)
    matrix, rows = library.vectors(model.extractor.vector_key)
    assert isinstance(matrix, np.memmap)
    assert rows[-1] == NO_ROW
    likeness = (matrix @ matrix[rows[library.files.index("north/0001.png")]])[rows[:-1]]
    assert library.files[likeness.argmax()] == "north/0001.png"
    assert library.files[likeness.argmin()] == "south/0001.png"
    assert likeness.max() == pytest.approx(1)


@pytest.fixture
def twelve_photos(tmp_path):
    with Stores().catalog.writing() as db:
        for number in range(12):
            add_photo(
                db, tmp_path, f"{number}.jpg", f"{number:064}", Signature(1, 1, 1, b"", b"", b"")
            )


def stored(vectors, *photos):
    matrix, rows = vectors.load(np.array(photos))
    return [None if row == NO_ROW else matrix[row].tolist() for row in rows]


def test_kinds_are_apart_and_a_photo_is_stored_once(twelve_photos):
    first, second = Stores().vectors("first"), Stores().vectors("second")
    first.add({7: [1, 0], 3: [0, 1]})
    first.add({7: [0, 1], 9: [-1, 0]})
    second.add({3: [0, 0, 1]})
    assert stored(first, 9, 7, 3, 12) == [[-1, 0], [1, 0], [0, 1], None]
    assert stored(second, 3, 7) == [[0, 0, 1], None]
    assert len(first.load(np.array([3]))[0]) == 3


def test_a_deleted_matrix_is_begun_again_and_gives_no_photo_anothers_vector(home, twelve_photos):
    vectors = Stores().vectors("kind")
    vectors.add({1: [1, 0], 2: [0, 1]})
    shutil.rmtree(home / "data" / "vectors")
    assert stored(vectors, 1, 2) == [None, None]
    vectors.add({2: [0, 1]})
    assert stored(vectors, 1, 2) == [None, [0, 1]]
