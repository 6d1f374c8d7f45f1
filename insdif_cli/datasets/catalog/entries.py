"""The data sets known by name."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Indices
from insdif_cli.datasets.options import ReadOptions


class CatalogEntry(NamedTuple):
    files: tuple[str, ...]  # the data, any test file, then any label file
    shape: tuple[int, int, int]  # examples, features before encoding, labels
    credit: str
    domain: str
    about: str = ""
    keeps_split: bool = True  # False where its files' split is not a standard one
    n_train: int | None = None  # where one file holds both parts of the standard split
    label_names: tuple[str, ...] = ()
    is_bundled: bool = False
    options: ReadOptions = ReadOptions()
    caveat: str = ""  # said in every report that shows or quotes it
    moved_labels: str | None = None  # a file beside this one, of rows whose labels lie in others

    def rows_with_the_labels(self) -> Indices:
        """Return, for each row, the row of the files that has its true labels."""
        rows = np.arange(self.shape[0])
        if self.moved_labels:
            path = Path(__file__).with_name(self.moved_labels)
            moves = np.genfromtxt(path, int, delimiter=",", names=True)
            rows[moves["row"]] = moves["labels_are_in_row"]
        return rows


def _mulan(name: str, *parts: str) -> tuple[str, ...]:
    return (*(f"{name}{part}.arff" for part in parts or [""]), f"{name}.xml")


_YAHOO = {
    "arts": (462, 26),
    "business": (438, 30),
    "computers": (681, 33),
    "education": (550, 33),
    "entertainment": (640, 21),
    "health": (612, 32),
    "recreation": (606, 22),
    "reference": (793, 33),
    "science": (743, 40),
    "social": (1047, 39),
    "society": (636, 27),
}

CATALOG = {
    "yeast": CatalogEntry(
        ("yeast.arff.gz", "yeast.xml"),
        (2417, 103, 14),
        "Elisseeff & Weston 2002",
        "biology",
        "Gene functions; the paper's Table 3",
        is_bundled=True,
    ),
    "scene": CatalogEntry(
        _mulan("scene", "-train", "-test"),
        (2000, 294, 5),
        "Zhang & Zhou 2007",
        "images",
        'The paper\'s images (Table 2), elsewhere called "Image"; not mulan-scene',
        keeps_split=False,  # the files' split is not the paper's
        label_names=("desert", "mountains", "sea", "sunset", "trees"),
        caveat=(
            "scene is the set of 2,000 images that other papers call Image. It is not the set that "
            "they call scene, which is mulan-scene."
        ),
    ),
    "scene-aligned": CatalogEntry(
        _mulan("scene", "-train", "-test"),
        (2000, 294, 5),
        "Zhang & Zhou 2007",
        "images",
        "scene, with the labels of 217 rows moved back to their own images",
        keeps_split=False,
        label_names=("desert", "mountains", "sea", "sunset", "trees"),
        caveat=(
            "scene-aligned is scene with the labels of 217 rows corrected, so figures that were "
            "published for scene or Image do not compare with it."
        ),
        moved_labels="scene-aligned.csv",
    ),
    **{
        f"yahoo-{topic}": CatalogEntry(
            (f"yahoo-{topic}.mat",),
            (5000, *sizes),
            "Ueda & Saito 2003, as prepared by Zhang & Zhou 2007",
            "text",
            "Web pages; the paper's Table 1",
        )
        for topic, sizes in _YAHOO.items()
    },
    "mulan-scene": CatalogEntry(
        _mulan("mulan-scene", "-train", "-test"),
        (2407, 294, 6),
        "Boutell et al. 2004",
        "images",
        'What most tools call "scene"; another set than the paper\'s',
    ),
    "emotions": CatalogEntry(
        _mulan("emotions"),
        (593, 72, 6),
        "Trohidis et al. 2008",
        "music",
        "Moods of songs; unscaled features",
    ),
    "medical": CatalogEntry(
        _mulan("medical"), (978, 1449, 45), "Pestian et al. 2007", "text", "Clinical reports"
    ),
    "flags": CatalogEntry(
        _mulan("flags"),
        (194, 19, 7),
        "Gonçalves et al. 2013",
        "images",
        "Flag colours; nominal features",
    ),
    "birds": CatalogEntry(
        _mulan("birds", "-train", "-test"),
        (645, 260, 19),
        "Briggs et al. 2013",
        "audio",
        "Bird species in recordings; half have no label",
    ),
    "cal500": CatalogEntry(
        _mulan("cal500"), (502, 68, 174), "Turnbull et al. 2008", "music", "Tags of songs"
    ),
    "foodtruck": CatalogEntry(
        _mulan("foodtruck"),
        (407, 21, 12),
        "Rivolli et al. 2017",
        "survey",
        "Preferred cuisines; nominal features",
    ),
    "genbase": CatalogEntry(
        _mulan("genbase"), (662, 1185, 27), "Diplaris et al. 2005", "biology", "Protein families"
    ),
    "enron": CatalogEntry(_mulan("enron"), (1702, 1001, 53), "Klimt & Yang 2004", "text", "Emails"),
    "slashdot": CatalogEntry(
        ("slashdot.arff",),
        (3782, 1079, 22),
        "Read et al. 2011",
        "text",
        "News blurbs",
        keeps_split=False,
    ),
    "ohsumed": CatalogEntry(
        ("ohsumed.arff",),
        (13929, 1002, 23),
        "Joachims 1998",
        "text",
        "Medical abstracts",
        keeps_split=False,
    ),
    "reuters-k500": CatalogEntry(
        ("reuters-k500.arff",),
        (6000, 500, 103),
        "Read 2010",
        "text",
        "News stories",
        keeps_split=False,
    ),
    "corel5k": CatalogEntry(
        _mulan("corel5k", "-train", "-test"),
        (5000, 499, 374),
        "Duygulu et al. 2002",
        "images",
        "Keywords of photographs",
    ),
    "bibtex": CatalogEntry(
        _mulan("bibtex", "-train", "-test"),
        (7395, 1836, 159),
        "Katakis et al. 2008",
        "text",
        "Tags of publications",
    ),
    "delicious": CatalogEntry(
        _mulan("delicious", "-train", "-test"),
        (16105, 500, 983),
        "Tsoumakas et al. 2008",
        "text",
        "Tags of bookmarks",
    ),
    "tmc2007-500": CatalogEntry(
        _mulan("tmc2007-500", "-train", "-test"),
        (28596, 500, 22),
        "Srivastava & Zane-Ulman 2005",
        "text",
        "Aviation safety reports",
    ),
    "imdb": CatalogEntry(
        ("imdb.arff.bz2",),
        (120919, 1001, 28),
        "Read et al. 2011",
        "text",
        "Genres of film plots",
        keeps_split=False,
    ),
    "yeast-bp": CatalogEntry(
        ("yeast-bp.mat",),
        (6139, 6139, 217),
        "Yu et al. 2018",
        "biology",
        "Proteins' biological processes, with real candidate labels",
        options=ReadOptions(candidates_variable="partial_labels"),
    ),
    "goemotions": CatalogEntry(
        ("goemotions-train.tsv", "goemotions-test.tsv", "goemotions-labels.txt"),
        (48837, 0, 28),
        "Demszky et al. 2020, CC BY 4.0",
        "text",
        "Emotions of Reddit comments, as raw text",
        options=ReadOptions(
            text_column="column1", tags_column="column2", ignore_columns=["column3"]
        ),
    ),
    "semeval2018": CatalogEntry(
        ("semeval2018-train.txt", "semeval2018-test.txt"),
        (10097, 0, 11),
        "Mohammad et al. 2018",
        "text",
        "Emotions of English tweets, as raw text",
        options=ReadOptions(
            text_column="Tweet", label_count=11, label_location="end", ignore_columns=["ID"]
        ),
    ),
    "hallmarks": CatalogEntry(
        ("hallmarks-train.tsv", "hallmarks-test.tsv"),
        (1423, 0, 10),
        "Baker et al. 2016",
        "text",
        "Hallmarks of cancer in abstracts, as raw text",
        options=ReadOptions(
            text_column="text", tags_column="labels", tags_separator=";", ignore_columns=["pmid"]
        ),
    ),
    "cooking": CatalogEntry(
        ("cooking.txt",),
        (15404, 0, 736),
        "Cooking Stack Exchange, as prepared for fastText, CC BY-SA 3.0",
        "text",
        "Tags of questions' titles, as raw text",
        n_train=12_404,
    ),
    **{
        f"brighter-{code}": CatalogEntry(
            (f"brighter-{code}-train.csv", f"brighter-{code}-test.csv"),
            (count, 0, 6),
            "Muhammad et al. 2025, CC BY 4.0",
            "text",
            f"Emotions of {language} texts",
            options=ReadOptions(
                text_column="text", label_count=6, label_location="end", ignore_columns=["id"]
            ),
        )
        for code, language, count in [
            ("deu", "German", 5207),
            ("hin", "Hindi", 3566),
            ("chn", "Chinese", 5284),
        ]
    },
}
