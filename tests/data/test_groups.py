import pytest

from topotrial.data.groups import GroupTable
from topotrial.errors import UserError

NAMES = ["001", "café", "NA"]
CLEAN = "image,patient\n001,Zoë\ncafé,07\nNA,Zoë\n"


def table(tmp_path, content, **columns):
    path = tmp_path / "groups.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return GroupTable(path, NAMES, **columns)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode("cp1252"),
        CLEAN.replace("\n", "\r").replace(",", ", "),
        CLEAN.replace("001", "1").replace("NA,Zoë", "C:\\data\\na.PNG,zoë "),
        CLEAN.partition("\n")[2],
        "Our images,\n,\n" + CLEAN + ",\nother,9\n",
        ",Patient ID,file,age\n1,Zoë,001.png,5\n2,07,café.png,6\n3,Zoë,NA.png,7\n",
    ],
)
def test_tables_read_the_same_however_they_were_saved(content, tmp_path):
    groups = table(tmp_path, content)
    assert [groups.look_up(name) for name in NAMES] == [("Zoë", ""), ("07", ""), ("Zoë", "")]


def test_an_official_split(tmp_path):
    content = "id,split\n001,Train\ncafé,val\nNA,TestB\n"
    parts = table(tmp_path, content, part_column="split")
    assert [parts.look_up(name) for name in NAMES] == [(None, "train"), (None, "validation"), (None, "testB")]
    with pytest.raises(UserError, match="Set 'part_column'"):
        table(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("image,patient,site\n001,a,b\n", {}, "Set 'group_column': 'patient', 'site'"),
        (CLEAN, {"group_column": "pateint"}, "Did you mean 'patient'"),
        ("image,patient\nx,a\n", {}, "no column holds"),
        ("image,patient\nNA,a\n", {}, "no row for '001'"),
        ("image,patient\n001,\nNA,a\n", {}, "'001' has nothing"),
        (CLEAN + "001,Bob\n", {}, "'Bob' and 'Zoë'"),
    ],
)
def test_faults(content, columns, message, tmp_path):
    with pytest.raises(UserError, match=message):
        table(tmp_path, content, **columns).look_up("001")
