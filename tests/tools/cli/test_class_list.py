"""Class lists as spreadsheets save them."""

import pytest

from gameserver.framework.settings import ConfigError
from gameserver.tools.cli.class_list import read_class_list


def names(tmp_path, content, columns=("name",), encoding="utf-8"):
    (path := tmp_path / "class.csv").write_bytes(content)
    return [each.name for each in read_class_list(path, columns, encoding)]


@pytest.mark.parametrize(
    "content",
    [
        'name\nZoë\n"Ng, Bo"'.encode(),
        'Name,Class\r\nZoë,7b\r\n"Ng, Bo",7b\r\n,\r\n'.encode("utf-8-sig"),
        "sep=;\nClass 7b;\n;\nNo;NAME \n1; Zoë\xa0\n\n2;Ng, Bo\n".encode(),
        "no\tname\r1\tZoë\rno\tname\r2\tNg, Bo\r".encode("utf-16"),
    ],
)
def test_every_form_gives_the_same_names(tmp_path, content):
    assert names(tmp_path, content) == ["Zoë", "Ng, Bo"]


def test_columns_are_joined_and_an_encoding_can_be_given(tmp_path):
    content = "Last name;First name\nNg;Zoë\n".encode("cp1252")
    assert names(tmp_path, content, ["first name", "last name"], "windows-1252") == ["Zoë Ng"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"Ada\nBo\n", "no row with the heading 'name'"),
        (b"name\n", "no names"),
        (b"name\nAda\nZo\xeb\n", "line 3 is not utf-8"),
        (b"name\nAda\nNg, Bo\n", "line 3 has more cells"),
        (b'name\n"Ada\nBo\n', "line 2 has a fault in its quotes"),
        (b"name,class\nAda,7b\n,7b\n", "line 3 has no name"),
        (b"name\nAda\n---\n", "line 3 has no name"),
        (b"name,Name\nAda,Bo\n", "two columns"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_list_that_is_not_clear_is_refused(tmp_path, content, complaint):
    with pytest.raises(ConfigError, match=complaint):
        names(tmp_path, content)
