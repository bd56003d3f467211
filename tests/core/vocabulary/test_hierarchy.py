from patchword_core.vocabulary.hierarchy import short_names


def test_a_word_shows_only_the_parents_that_tell_it_from_another():
    names = {
        "Transport|Air|Aeroplane": "Aeroplane",
        "crane": "crane",
        "Animals|Birds|Crane": "Crane (Birds)",
        "USA|Maine|Portland": "Portland (Maine, USA)",
        "Boats|Maine|Portland": "Portland (Maine, Boats)",
    }
    assert short_names(names) == names
