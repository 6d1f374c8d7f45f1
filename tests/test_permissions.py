"""No output is more open than its input, whatever the folder and the access control lists."""

import os
import stat
import struct
import sys
from pathlib import Path

import pytest

from tests.helpers import write, write_csv

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="needs Linux's access control lists"
)
OWNER, USER, GROUP, MASK, OTHERS = 1, 2, 4, 16, 32


@pytest.fixture
def mode_of_model(insdif):
    write_csv()
    Path("data.csv").chmod(0o640)
    Path("team").mkdir()
    before = os.umask(0o022)

    def train():
        insdif("train", "data.csv", "--label-count=4", "--learner=prior", "--output=team/m")
        return stat.S_IMODE(Path("team/m").stat().st_mode)

    yield train
    os.umask(before)


def set_acl(path, kind, user, group, others=0):
    entries = (OWNER, 6), (USER, user), (GROUP, group), (MASK, 4), (OTHERS, others)
    packed = b"".join(struct.pack("<HHI", *entry, 4321) for entry in entries)
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", struct.pack("<I", 2) + packed)
    except OSError:
        pytest.skip("needs a file system with access control lists")


def give_to_another_group(path):
    others = [4321] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not others:
        pytest.skip("needs a second group")
    os.chown(path, -1, min(others))


def test_our_own_group_may_read_what_it_could(mode_of_model):
    assert mode_of_model() == 0o640


def test_a_setgid_folders_group_may_not(mode_of_model):
    give_to_another_group("team")
    Path("team").chmod(0o2775)
    assert mode_of_model() == 0o600


def test_nor_may_the_group_of_a_file_that_is_replaced(mode_of_model):
    give_to_another_group(write("team/m", ""))
    assert mode_of_model() == 0o600


def test_nor_those_whom_a_folders_list_would_let_in(mode_of_model):
    set_acl("team", "default", user=4, group=4)
    assert mode_of_model() == 0o600


@pytest.mark.parametrize("rights", [(4, 0, 0), (0, 4, 4)], ids=["its group", "one user"])
def test_nor_those_whom_the_inputs_list_shuts_out(rights, mode_of_model):
    set_acl("data.csv", "access", *rights)
    assert Path("data.csv").stat().st_mode & stat.S_IRGRP and mode_of_model() == 0o600
