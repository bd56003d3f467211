"""What a word or a link of the label tree means in the open folder, in plain words."""

from patchword.gui.tree.drawing import Choice, Drawing
from patchword_core.library import quote
from patchword_core.library.pair_counts import PairCounts
from patchword_core.phrasing import counted, listed

_VERDICTS = {1: "go together", 0: "are only weakly linked", -1: "are seldom together"}
_MOST_PARTNERS = 4


def meaning(drawing: Drawing, counts: PairCounts, choice: Choice) -> tuple[str, str, str]:
    """A title, a sentence, and the search that finds the photos."""
    if len(choice) == 1:
        (word,) = choice
        search = quote(drawing.lexicon.words[word])
        return drawing.names[word], _about_word(drawing, counts, word), search
    link = drawing.links.tolist().index(list(choice))
    rarer, commoner = sorted(choice, key=counts.each.item)
    first, second = drawing.names[rarer], drawing.names[commoner]
    both, few, many = int(counts.both[link]), int(counts.each[rarer]), int(counts.each[commoner])
    terms = [quote(drawing.lexicon.words[word]) for word in (rarer, commoner)]
    title = f"“{first}” and “{second}” {_VERDICTS[int(counts.sign[link])]}"
    if not few:
        title = f"“{first}” and “{second}”"
        sentence = f"They are linked in the training photos. No photo here has “{first}”."
    elif both:
        sentence = f"Of {counted(few, 'photo')} with “{first}”, {both:,} also "
        sentence += f"{'has' if both == 1 else 'have'} “{second}”, which is on {many:,} in all."
    else:
        sentence = f"No photo has both. “{first}” is on {few:,}, and “{second}” on {many:,}."
    return title, sentence, (" " if both else " OR ").join(terms)


def _about_word(drawing: Drawing, counts: PairCounts, word: int) -> str:
    here, trained = int(counts.each[word]), int(drawing.lexicon.counts[word])
    sentences = [f"On {counted(here, 'photo')} here, and learned from {trained:,}."]
    links = (drawing.links == word).any(axis=1).nonzero()[0].tolist()
    links.sort(key=counts.both.item, reverse=True)
    for sign, verb in ((1, "Goes with"), (-1, "Seldom with")):
        partners = [drawing.links[link].sum() - word for link in links if counts.sign[link] == sign]
        names = [f"“{drawing.names[partner]}”" for partner in partners[:_MOST_PARTNERS]]
        if more := len(partners) - len(names):
            names.append(f"{more:,} more")
        if names:
            sentences.append(f"{verb} {listed(names)}.")
    return " ".join(sentences)
