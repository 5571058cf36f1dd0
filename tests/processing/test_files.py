import pytest

from propaganda_detection.processing.files import replacing


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("old")
    path.chmod(0o640)
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert (path.read_text(), scratch.stat().st_mode & 0o077) == ("old", 0)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    link.symlink_to(target)
    with replacing(link) as scratch:
        scratch.write_text("new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
