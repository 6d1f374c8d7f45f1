"""Ten times the data, and more."""

from collections.abc import Iterator
from functools import partial

from benchmarks import baselines
from benchmarks.data import YEAST, like_text, like_yeast
from benchmarks.measure import (
    Row,
    allocated_megabytes,
    at_most,
    in_fresh_process,
    medians,
    profile,
    seconds,
    under,
)
from insdif_cli.learners import ADTBoostMH, BoosTexter, InsDif
from insdif_cli.learners._geometry.distances import nearest
from insdif_cli.learners._geometry.least_squares import distance_weights
from insdif_cli.learners._geometry.medoids import sums_within_groups

_INSDIF_STEPS = {
    "least squares, linear in the examples": distance_weights,
    "finding the nearest medoids, linear": nearest,
    "finding each group's medoid, which costs the square of its size": sums_within_groups,
}


def rows() -> Iterator[Row]:
    time, peak = in_fresh_process(_fit_ten_yeasts)
    floor = seconds(partial(baselines.insdif_floor, like_yeast(10 * YEAST).features, 2 * YEAST))
    yield at_most("INSDIF, 24,170 x 103, against its floor", time, floor, 2)
    yield under("INSDIF, 24,170 x 103", peak, 1)

    model = InsDif(n_medoids=1000, random_state=0)
    fits = [partial(model.fit, *like_yeast(count)) for count in (250_000, 25_000)]
    work = "INSDIF, 1,000 medoids, 250,000 against 25,000 examples"
    yield at_most(f"{work}: time", *medians(*fits, repeats=3), 11)
    yield from profile(fits[0], _INSDIF_STEPS)
    yield at_most(f"{work}: memory", *map(allocated_megabytes, fits), 12, "MB")
    yield under(
        "INSDIF, 20,000 x 50,000 sparse (7.5 GiB if dense)", in_fresh_process(_fit_text)[1], 2
    )

    for name, booster in [("BoosTexter", BoosTexter()), ("ADTBoost.MH", ADTBoostMH())]:
        fits = [partial(booster.fit, *like_yeast(count)) for count in (10 * YEAST, YEAST)]
        yield at_most(f"{name}, ten times Yeast's rows", *medians(*fits, repeats=3), 15)


def _fit_ten_yeasts() -> float:
    return seconds(partial(InsDif(random_state=0).fit, *like_yeast(10 * YEAST)))


def _fit_text() -> float:
    features, labels = like_text(20_000, 50_000)
    return seconds(lambda: InsDif(random_state=0).fit(features, labels).predict(features[:2000]))
