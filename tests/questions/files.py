"""Tables that flatter a model, and innocent ones. Each comes with rows that are truly new."""

from typing import NamedTuple

import numpy as np
import pandas as pd

TAGS = np.array(["ash", "birch", "cedar", "elm", "fir", "oak"])
WEIGHTS = np.random.default_rng(100).normal(size=(8, len(TAGS))) / 8**0.5
TOPICS = np.random.default_rng(101).permutation(600)[:180].reshape(len(TAGS), -1)
TEXT = {"text_column": "body"}


class Case(NamedTuple):
    known: pd.DataFrame
    new: pd.DataFrame
    options: dict = {}


def joined(labels):
    return [";".join(TAGS[row]) for row in labels]


def table(rng, count, lean=0.0):
    """Eight numbers that say something of the tags, and the tags."""
    X = rng.normal(size=(count, 8))
    Y = X @ WEIGHTS + 1.3 * rng.normal(size=(count, len(TAGS))) + lean > 1
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(tags=joined(Y))


def words_for(rng, tags, count=21):
    own = TOPICS[tags].ravel()
    words = rng.integers(600, size=count)
    is_own = (rng.random(count) < 0.1) & bool(len(own))
    words[is_own] = rng.choice(own, is_own.sum()) if len(own) else []
    return [f"w{word}" for word in words]


def texts(rng, count):
    Y = rng.random((count, len(TAGS))) < 0.15
    Y[np.arange(count), rng.integers(len(TAGS), size=count)] = True
    return pd.DataFrame({"body": [" ".join(words_for(rng, row)) for row in Y], "tags": joined(Y)})


def tagged(rng, count):
    return table(rng, 2 * count).query("tags != ''")[:count].reset_index(drop=True)


def shuffled(rng, frame):
    return frame.iloc[rng.permutation(len(frame))].reset_index(drop=True)


def repeated(frame, times):
    return frame.loc[frame.index.repeat(times)].reset_index(drop=True)


def with_noise(rng, frame, spread):
    numbers = frame.filter(regex=r"^x\d")
    return frame.assign(**(numbers + spread * rng.normal(size=numbers.shape)).round(4))


def patients(rng, n):
    def visits(prefix):
        people = tagged(rng, n // 8).assign(patient=[f"{prefix}{at}" for at in range(n // 8)])
        return shuffled(rng, with_noise(rng, repeated(people, 8), 0.6))

    return Case(visits("a"), visits("b"))


def threads(rng, n):
    def messages(prefix):
        rows = []
        for at, tags in enumerate(texts(rng, n // 4).tags):
            subject = " ".join(f"{prefix}{at}s{word}" for word in range(4))
            for _ in range(4):
                words = words_for(rng, np.isin(TAGS, tags.split(";")))
                rows.append([f"{subject} {' '.join(words)}", f"{prefix}{at}", tags])
        return shuffled(rng, pd.DataFrame(rows, columns=["body", "thread", "tags"]))

    return Case(messages("a"), messages("b"), TEXT)


def tickets(rng, n):
    known = tagged(rng, n).sort_values("tags")
    known["ticket"] = 5000 + rng.integers(1, 4, n).cumsum()
    return Case(shuffled(rng, known), tagged(rng, n).assign(ticket=9 * n + np.arange(n)))


def drift(rng, n):
    seasons = rng.normal(size=(32, len(TAGS))) * 1.6
    rows = table(rng, 2 * n, lean=seasons[np.arange(2 * n) * 32 // (2 * n)])
    rows["stamp"] = 1_600_000_000 + rng.integers(1, 90_000, 2 * n).cumsum()
    return Case(shuffled(rng, rows[:n]), rows[n:])


def dated_drift(rng, n):
    def dated(rows):
        return rows.assign(stamp=pd.to_datetime(rows.stamp, unit="s").dt.strftime("%Y-%m-%d"))

    def rows_of(count, first):
        seasons = texts(rng, 16).tags.to_numpy()[np.arange(count) * 16 // count]
        rows = texts(rng, count)
        is_seasonal = rng.random(count) < 0.7
        news = (f" n{first + at * 16 // count}" for at in range(count))
        rows["body"] += np.where(is_seasonal, list(news), "")
        rows["tags"] = np.where(is_seasonal, seasons, rows.tags)
        return dated(rows.assign(stamp=1.6e9 + first * 1e7 + np.arange(count) * 5e4))

    return Case(shuffled(rng, rows_of(n, 0)), rows_of(n, 16), TEXT)


def queue(rng, n):
    known = tagged(rng, n)
    known["queue"] = "team " + known.tags.str.split(";").str[0]
    return Case(known, tagged(rng, n).assign(queue="unassigned"))


def two_leaks(rng, n):
    known, new, _ = tickets(rng, n)
    return Case(
        known.assign(queue=known.tags.map(lambda tags: tags[::-1].replace(";", "-"))),
        new.assign(queue=""),
    )


def text_with_its_tags(rng, n):
    known = texts(rng, n)
    known["body"] += "\nLabels: " + known.tags.str.replace(";", ", ")
    return Case(known, texts(rng, n), TEXT)


def untagged_end(rng, n):
    known = texts(rng, n)
    known.loc[int(0.7 * n) :, "tags"] = ""
    return Case(known, texts(rng, n), TEXT)


def untagged_anywhere(rng, n):
    known, new, _ = untagged_end(rng, n)
    return Case(shuffled(rng, known), new, TEXT)


def altered_texts(rng, n):
    known = repeated(texts(rng, n // 3), 3)
    for row in range(len(known)):
        if row % 3:
            words = known.body[row].split()
            for at in rng.choice(len(words), 3, replace=False):
                words[at] = f"w{rng.integers(600)}"
            known.loc[row, "body"] = " ".join(words)
    return Case(shuffled(rng, known), texts(rng, n), TEXT)


def jittered(rng, n):
    return Case(
        shuffled(rng, with_noise(rng, repeated(tagged(rng, n // 4), 4), 0.02)), tagged(rng, n)
    )


def balanced(rng, n):
    known = tagged(rng, n // 2)
    is_rare = known.tags.str.count(";") == 2
    times = np.where(is_rare & (is_rare.cumsum() <= n // 40), 20, 1)
    return Case(shuffled(rng, repeated(known, times)), tagged(rng, n))


def windows(rng, n):
    def signal():
        steady = repeated(tagged(rng, n // 20), 20)
        noise = pd.DataFrame(rng.normal(size=(n + 9, 8))).rolling(10).mean()[9:].to_numpy()
        numbers = steady.filter(regex="^x")
        return steady.assign(**(numbers + noise).round(4))

    return Case(signal(), pd.concat([signal() for _ in range(4)]))


def plain_table(rng, n):
    return Case(tagged(rng, n), tagged(rng, n))


def sorted_by_tag(rng, n):
    return Case(tagged(rng, n).sort_values("tags"), tagged(rng, n))


def with_authors_and_birthdays(rng, n):
    def rows():
        born = pd.to_datetime(rng.integers(0, 10**9, n), unit="s").strftime("%Y-%m-%d")
        authors = [f"user {each}" for each in rng.integers(n // 6, size=n)]
        return texts(rng, n).assign(author=authors, born=born)

    return Case(rows(), rows(), TEXT)


def mostly_untagged(rng, n):
    def rows():
        X = rng.normal(size=(n, 8))
        return pd.DataFrame(X.round(4)).add_prefix("x").assign(tags=joined(X[:, :6] > 1.5))

    return Case(rows(), rows())


def houses(rng, n):
    def rows():
        price = np.round(rng.lognormal(12, 0.5, n))
        Y = price[:, None] > np.exp(12 + 0.5 * np.linspace(-1.5, 1.5, len(TAGS)))
        return tagged(rng, n).assign(price=price, tags=joined(Y)).query("tags != ''")

    return Case(rows().sort_values("price"), rows())
