import pytest
from data.making import class_folders

from driving import document, paretoscope


def test_check_add_list_and_remove(tmp_path):
    one, two = (
        class_folders(tmp_path / "one", "abc"),
        class_folders(tmp_path / "two", "ab", first=50),
    )
    (one / "a/empty.png").touch()
    checked = document("data", "check", one, "--skip-unreadable", "--rename", "c=b")
    assert (checked["task"], checked["classes"], checked["counts"]) == (
        "classify",
        ["a", "b"],
        [8, 16],
    )
    assert sum(checked["splits"].values()) == 24
    assert [f["level"] for f in checked["findings"] if "empty.png" in f["message"]] == ["warning"]
    assert document("data", "list") == []

    added = document(
        "data", "add", one, two, "--skip-unreadable", "--leave-out", "c", "--name", "both"
    )
    assert added["counts"] == [16, 16]
    assert "both" in paretoscope("data", "list").stdout
    assert document("data", "remove", "both")["id"] == added["id"]
    assert document("data", "list") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("check", "nowhere"), "no file, folder or data set"),
        (("check", "digits", "--image-size", "2"), "--image-size cannot be 2"),
        (("check", "digits", "--move", "x"), "needs two parts"),
        (("remove", "nothing"), "no data set 'nothing'"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(arguments, message):
    result = paretoscope("data", *arguments)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    assert message in result.stderr
