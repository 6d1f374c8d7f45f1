"""What each word adds to a score, for one row and one term at a time."""

from collections import Counter
from itertools import pairwise

from insdif_cli.model import sources
from insdif_cli.model.features.characters import terms_in
from insdif_cli.model.label_names import runs_in


def by_word(fitted, text, label):
    """For a model of a text alone, in a script with spaces. Words are in lower case."""
    steps = fitted.features
    places = steps.words.places
    uses = []
    words = []
    for token in text.split():
        written = sources._without_punctuation(token).lower()
        own = steps.words.words_in(token)
        words += [(written, word) for word in own]
        cited = written if any(word in places for word in own) else sources.OTHER_WORDS
        for term in terms_in(token.lower()):
            if term in steps.characters.places:
                uses.append((cited, len(places) + steps.characters.places[term]))
    uses += [(cited, places[word]) for cited, word in words if word in places]
    for (one, first), (other, second) in pairwise(words):
        if (place := places.get(f"{first} {second}")) is not None:
            uses += [(one, place), (other, place)]

    values = steps._terms([text]).toarray()[0]
    n_uses = Counter(place for _, place in uses)
    added = Counter()
    for cited, place in uses:
        added[cited] += values[place] * fitted.learner.coef_[place, label] / n_uses[place]

    names = fitted.names
    written = [sources._without_punctuation(token).lower() for token in text.split()]
    runs = [(word, run) for word in written for run in runs_in(word) if run in names.places]
    mention = names.mentions_in([text])[0, label]
    weight = names.weights[0, 0] + names.weights[1, 0] * mention**2
    for word, run in runs:
        n_holders = sum(run == other for _, other in runs)
        added[word] += weight * names.shares[names.places[run], label] / n_holders
    return {word: amount for word, amount in added.items() if amount}
