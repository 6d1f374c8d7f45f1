"""Knowing a catalog set under any name, in any format and in any order of its rows."""

from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import fingerprint

# Of all a set's rows, whatever its split.
FINGERPRINTS = {
    "yeast": "58f0af4b82ce1901",
    "scene": "96432ebed099500a",
    "scene-aligned": "c205be17d42e25e9",
    "yahoo-arts": "f1726836326955d8",
    "yahoo-business": "e79400eae3d0e95e",
    "yahoo-computers": "8aff2399d708c45f",
    "yahoo-education": "d082ee7d526b691c",
    "yahoo-entertainment": "222538dd96fccd30",
    "yahoo-health": "afaeb63d7d0dd1b4",
    "yahoo-recreation": "5bb6a3a2aaf128a8",
    "yahoo-reference": "d49e82525e4abdf9",
    "yahoo-science": "a31b9711fd5ccf68",
    "yahoo-social": "1d13d94db4098f71",
    "yahoo-society": "59f569a7f1bf8eab",
    "mulan-scene": "974ad25972763b6f",
    "emotions": "2b6513c19e5cefc2",
    "medical": "8e4060706e798baa",
    "flags": "2bd8d962fdcd872b",
    "birds": "6f2c654547db753e",
    "cal500": "8a512a4d3643ade4",
    "foodtruck": "2b4704398f872f93",
    "genbase": "9a48ebd3227c0209",
    "enron": "a46fc0afb3024d1a",
    "slashdot": "32ae0e59324f9759",
    "ohsumed": "c196c7f9ef5e7965",
    "reuters-k500": "0a6b1acf5b6fd7ae",
    "corel5k": "8b01f612d2dbe95c",
    "bibtex": "af3ddb7f48821af1",
    "delicious": "11e3318c5c1c6b8e",
    "tmc2007-500": "1c9156d14e18cbbd",
    "imdb": "ab7e3a923d56d831",
    "yeast-bp": "ccb0f1911fa9d225",
    "goemotions": "b15a0719ed4d913e",
    "semeval2018": "5a3efc2601ea87f7",
    "hallmarks": "9a41828c89bd9f17",
    "cooking": "672738c554f79a1e",
    "brighter-deu": "62bd487c911e1c28",
    "brighter-hin": "2ccdd532e68e1fa0",
    "brighter-chn": "73d936070303bbe8",
}


def is_in_catalog(data: Dataset) -> bool:
    names = [name for name, entry in CATALOG.items() if entry.shape[0] == data.n_examples]
    return bool(names) and fingerprint(data, None) in map(FINGERPRINTS.get, names)
