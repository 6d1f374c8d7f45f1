"""Columns of dates and of groups, as people write them."""

import numpy as np
import pandas as pd
import pytest

from insdif_cli import InputError, load_dataset
from insdif_cli.datasets.hashing import content_hash
from tests.helpers import posts

DATES = pd.to_datetime(
    ["2021-03-04 09:00", "2020-12-25 18:30", "2021-04-03 07:00", "2021-01-13 00:00"]
)
OPTIONS = {"text_column": "body", "tags_column": "tags", "time_column": "when"}


def read(cells):
    posts(len(cells)).assign(when=cells).to_csv("a.csv", index=False)
    return load_dataset("a.csv", **OPTIONS)


@pytest.mark.parametrize(
    "format_",
    [
        "%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y %H:%M", "%d. %m. %Y", "%m/%d/%y", "%d/%m/%y", "%d-%b-%y", "%B %d, %Y", "%d %B %Y",
        "%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y%m%d", "%Y-%m", "%b %Y",
        "%m/%Y", "%a %d/%m/%Y", "%H:%M %d/%m/%Y", "%m.%Y", "%d%m%Y", "%m%Y", "%G-W%V", "%G-W%V-%u",
        "%Y-%m-%d %H:%M EST", "%a %b %d %Y %H:%M:%S GMT+0200 (Eastern European Time)",
    ],
)  # fmt: skip
def test_every_spelling_gives_the_same_order_and_no_feature(format_):
    data = read(DATES.strftime(format_))
    assert list(np.argsort(data.times)) == [1, 3, 0, 2]
    assert content_hash(data) == content_hash(read(DATES.astype("int64")))
    assert data.roles["when"] == "time" and "when" not in data.feature_names


def test_workbooks_and_parquet_hold_real_dates():
    frame = posts(4).assign(when=DATES, tags="a")
    frame.to_excel("a.xlsx", index=False)
    frame.set_index("when").to_parquet("a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        assert list(load_dataset(name, **OPTIONS).times) == list(DATES)


@pytest.mark.parametrize("noon", ["17:00+05:00", "14:00 GMT+2", "09:00 UTC-3", "07:00 EST"])
def test_time_zones_count(noon):
    times = read([f"2021-03-04 {noon}", "2021-03-04T12:00Z"]).times
    assert times[0] == times[1]


def test_a_few_rows_with_no_date_count_as_the_oldest():
    times = read([*pd.date_range("2021-03-04", periods=19).astype(str), ""]).times
    assert times[-1] == times.min()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["03/04/2021", "04/03/2021"], "'03/04/2021' is ambiguous"),
        (["Wed 03/04/2024", "Thu 04/04/2024"], "'Wed 03/04/2024' is ambiguous"),
        (["10:30 03/04/2024", "10:30 04/03/2024"], "ambiguous"),
        (["03042024", "04032024"], "ambiguous"),
        (["2021-03-04 10:00 IST", "2021-03-05 10:00 IST"], "IST"),
        (["13/04/2021", "04/13/2021"], "has its day first, but '04/13/2021' has its month first"),
        (["21/04/03", "21/04/15"], "may begin with its year"),
        (["2021-03-04", ""], "line 3, column 'when': the time is missing"),
        (["2021-03-04", "yesterday"], "line 3, column 'when': 'yesterday' is not a date"),
        (["2021-03-04", "2021-02-30"], "line 3"),
        (["2021-03-04", "2021-13-03"], "line 3"),
        (["March 4", "April 3"], "is not a date"),
        (["09:30", "10:15"], "is not a date"),
    ],
)
def test_a_doubtful_date_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


def test_a_row_with_no_group_is_its_own():
    posts(5).assign(by=["007", "7", "", "", "007"]).to_csv("a.csv", index=False)
    data = load_dataset("a.csv", text_column="body", tags_column="tags", group_column="by")
    assert list(data.groups) == [0, 1, 2, 3, 0]
