import csv

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import (
    is_training_split,
    read_labels,
    read_ptc,
    write_labels,
)
from propaganda_detection.processing.spans import Document, Span, labels_of

TEXT = "\ufeffLiars\n\nThe 💩 crooks\nwill ruin everything\n"
ROWS = "7\tFear\t21\t30\n7\tName,Label\t14\t20\n7\tLoaded\t14\t20\n"
SPANS = (Span(14, 20, "Loaded"), Span(14, 20, "Name,Label"), Span(21, 30, "Fear"))
LABELS = {"7": list(SPANS[::-1])}


def write_corpus(root, rows=ROWS, text=TEXT, name="train-task-flc-tc.labels"):
    (root / "train-articles").mkdir(parents=True)
    (root / "train-articles/article7.txt").write_bytes(text.encode())
    (root / "train-articles/article8.txt").write_bytes(b"Plain.")
    (root / "train-articles/._article7.txt").write_bytes(b"\0\5\xff")
    (root / name).write_bytes(rows.encode())


@pytest.mark.parametrize(
    ("root", "name"), [("", "train-task-flc-tc.labels"), ("datasets", "train-task2-TC.labels")]
)
def test_both_layouts_give_every_article_and_no_duplicate(tmp_path, root, name):
    write_corpus(tmp_path / root, ROWS + "7\tFear\t21\t30\n", name=name)
    for folder in (tmp_path, tmp_path / root):
        assert read_ptc(folder, "train") == [Document("7", TEXT, SPANS), Document("8", "Plain.")]


@pytest.mark.parametrize("name", ["article7", "article7.txt"])
def test_a_row_may_name_its_articles_file(tmp_path, name):
    write_corpus(tmp_path, ROWS.replace("7", name))
    assert read_ptc(tmp_path, "train")[0] == Document("7", TEXT, SPANS)


def test_offsets_may_count_crlf(tmp_path):
    write_corpus(tmp_path, "7\tName\t16\t22\n7\tFear\t24\t33", TEXT.replace("\n", "\r\n"))
    article = read_ptc(tmp_path, "train")[0]
    assert [article.text[s.start : s.end] for s in article.spans] == ["crooks", "will ruin"]


@pytest.mark.parametrize(
    ("change", "split", "message"),
    [
        ({}, "dev", "no dev-articles folder"),
        ({"name": "train-task-si.labels"}, "train", "no labels.*train-task2-TC.labels"),
        ({"rows": "8\tName\t0\t7"}, "train", "past the end of article8.txt"),
        ({"rows": "9\tName\t0\t4"}, "train", "article 9, which has no text file"),
        ({"text": TEXT.replace("\n", "\r\n")}, "train", "end in CRLF.*fit LF"),
    ],
)
def test_a_faulty_corpus_names_the_cause(tmp_path, change, split, message):
    write_corpus(tmp_path, **change)
    with pytest.raises(InputError, match=message):
        read_ptc(tmp_path, split)


@pytest.mark.parametrize(
    "content",
    [
        ROWS.rstrip(),
        "\ufeff" + ROWS.replace("\n", "\r\n"),
        ROWS.replace("\n", "\r"),
        ROWS.replace("7\t", "\ufeff7\t"),
        ROWS.replace("\n", "\t\n\n\t\t\t\n"),
        ROWS.replace("\t", " \t "),
        ROWS.replace("Name,Label", '"Name,Label"'),
    ],
    ids=["clean", "windows", "cr", "joined", "empty cells", "spaces", "spreadsheet"],
)
def test_label_files_as_they_are_saved(tmp_path, content):
    (tmp_path / "a").write_bytes(content.encode())
    assert read_labels(tmp_path / "a", with_techniques=True) == LABELS


@pytest.fixture
def default_csv_limit():
    """Reading a table raises the limit for the whole process, and so for later tests."""
    earlier = csv.field_size_limit(128 * 1024)
    yield
    csv.field_size_limit(earlier)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"7\t0\t4", "line 2: expected id, technique, start, end"),
        (b"7,Name,0,4", "line 2: .*separated by tabs"),
        (b'7\t"Name\t0\t4\n7\tName\t0\t4', "line 2: expected"),
        (b'7\t"' + b"Name" * 40_000, "line 2: not a row of labels"),
        (b"id\ttechnique\tstart\tend", "line 2: 'start' to 'end' is not a span"),
        (b"7\tName\t4\t4", "line 2: '4' to '4'"),
        (b"7\tName\t-1\t4", "line 2: '-1' to '4'"),
        (b"7\t\t0\t4", "line 2: the technique is missing"),
        (b"\tName\t0\t4", "line 2: the article's id is missing"),
        (b"7\tNam\xe9\t0\t4", "save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_row_is_named(tmp_path, default_csv_limit, row, message):
    (tmp_path / "a").write_bytes(b"7\tName\t0\t4\n" + row)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "a", with_techniques=True)


@pytest.mark.parametrize(
    ("labels", "content"), [(LABELS, ROWS), ({"007": [Span(0, 4)], "8": []}, "007\t0\t4\n")]
)
def test_a_submission_has_the_tasks_columns(tmp_path, labels, content):
    write_labels(tmp_path / "a", labels)
    assert (tmp_path / "a").read_bytes() == content.encode()


def test_any_id_and_technique_read_back(tmp_path):
    labels = {'"a"\tb\nc': [Span(0, 4, 'the "é"\u2028kind')]}
    write_labels(tmp_path / "a", labels)
    assert read_labels(tmp_path / "a", with_techniques=True) == labels


@pytest.mark.parametrize(("split", "articles", "spans"), [("train", 371, 6128), ("dev", 75, 1063)])
def test_the_real_corpus(real_data, split, articles, spans):
    documents = read_ptc(real_data / "ptc", split)
    assert (len(documents), sum(len(d.spans) for d in documents)) == (articles, spans)
    assert len(labels_of(documents)) == 14
    assert is_training_split(documents) == (split == "train")
    assert not is_training_split(documents[1:])
