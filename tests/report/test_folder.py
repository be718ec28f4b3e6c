import pandas as pd
import pytest

from topotrial.errors import UserError
from topotrial.files import write_json
from topotrial.report.folder import FORMAT, load_folder, read_table, write_table

NAMES = ["001", "NA", "=1+1", "+x", "-x", "@x", "'quoted", "a,b\nc", "", "1e3", "naïve"]


def test_names_and_numbers_survive(tmp_path):
    frame = pd.DataFrame({"image": NAMES, "vi": [-0.375] * len(NAMES)})
    write_table(tmp_path / "t.csv", frame)
    assert read_table(tmp_path / "t.csv").to_dict("list") == frame.to_dict("list")


def test_no_text_starts_like_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", pd.DataFrame({"=title": ["=1+1", -2.0], "vi": [-1.0, None]}))
    assert (tmp_path / "t.csv").read_text() == "'=title,vi\n'=1+1,-1.0\n-2.0,\n"


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_json(tmp_path / "study.json", {"format": FORMAT + 1})
    with pytest.raises(UserError, match="Upgrade topotrial"):
        load_folder(tmp_path)


def test_a_missing_table_is_named(tmp_path):
    write_json(tmp_path / "study.json", {"format": FORMAT})
    with pytest.raises(UserError, match=r"splits\.csv"):
        load_folder(tmp_path)
