"""Files as users save them, rows in memory, and the messages for what cannot be read."""

import gzip
import json

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.spans import Document, Span

ROWS = [
    {"id": "007", "text": "é\u2028liar", "spans": [{"start": 2, "end": 6, "label": "Name"}]},
    {"id": "8", "text": "Plain.", "spans": []},
]
DOCUMENTS = [Document("007", "é\u2028liar", (Span(2, 6, "Name"),)), Document("8", "Plain.")]
LINES = [json.dumps(row | {"source": "wire"}, ensure_ascii=False) for row in ROWS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\n".join(LINES).encode()),
        ("a.json", "\r\n\r\n".join(LINES).encode("utf-8-sig")),
        ("a.jsonl", b"".join(f"{line}\n".encode("utf-8-sig") for line in LINES)),
        ("a.jsonl", "\r".join(LINES).encode()),
        ("a.jsonl", json.dumps(ROWS, indent=2).encode()),
        ("a.jsonl.gz", gzip.compress("\n".join(LINES).encode(), mtime=0)),
        ("a.jsonl", "\r\n".join(LINES).encode("utf-16")),
        ("A.JSONL.GZ", gzip.compress("\n".join(LINES).encode(), mtime=0)),
    ],
    ids=["clean", "windows", "joined", "cr", "array", "gzip", "utf-16", "capitals"],
)
def test_files_as_they_are_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    for source in (str(tmp_path / name), tmp_path):
        corpus = read_corpus(source)
        assert (corpus.documents, corpus.format, corpus.problems) == (DOCUMENTS, "jsonl", [])


def test_no_file_in_a_folder_is_passed_over_in_silence(tmp_path):
    (tmp_path / "a.jsonl").write_text(LINES[0], encoding="utf-8")
    (tmp_path / "b.ndjson.gz").write_bytes(gzip.compress(LINES[1].encode()))
    (tmp_path / "later").mkdir()
    others = [tmp_path / "c.zip", tmp_path / "later/d.jsonl"]
    for other in others:
        other.touch()
    corpus = read_corpus(tmp_path)
    assert corpus.documents == DOCUMENTS
    assert [problem.where for problem in corpus.problems] == list(map(str, others))


def test_bad_lines_are_named_and_the_rest_is_read(tmp_path):
    path = tmp_path / "a.jsonl"
    stray = '{"text": "liar", "label": [[0, 4, "Name"]]}'
    path.write_bytes("\n".join([LINES[0][:20], LINES[0], "", "3", stray, LINES[1]]).encode())
    corpus = read_corpus(path)
    assert corpus.documents == DOCUMENTS
    assert [p.where for p in corpus.problems] == [f"{path}, line {n}" for n in (1, 4, 5)]


@pytest.mark.parametrize("line", ["[" * 100_000, "9" * 5000], ids=["deep", "long"])
def test_json_that_python_refuses_is_one_bad_row(tmp_path, line):
    (tmp_path / "a.jsonl").write_text(f'{{"id": {line}}}\n' + "\n".join(LINES), encoding="utf-8")
    corpus = read_corpus(tmp_path)
    assert corpus.documents == DOCUMENTS
    assert [problem.kind for problem in corpus.problems] == ["row dropped, it is not valid JSON"]


@pytest.mark.parametrize("version", [1, 2])
def test_the_output_of_detect(tmp_path, version):
    span = '{"entity_group": "Name", "score": 0.9, "word": "liar", "start": 0, "end": 4}'
    row = f'{{"format_version": {version}, "id": 1e5, "body": "liar", "spans": [{span}]}}'
    (tmp_path / "a.jsonl").write_text(f'{row}\n{{"id": 2, "error": "not text"}}')
    (tmp_path / "a.jsonl.run.json").write_text('{"model": "base"}')
    corpus = read_corpus(tmp_path, text_key="body")
    assert corpus.documents == [Document("1e5", "liar", (Span(0, 4, "Name"),))]
    assert "model-labelled" in corpus.summary()
    assert corpus.unreviewed == {"1e5"}
    assert "records an error" in corpus.summary()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n", "is empty"),
        (b"[]", "has no rows"),
        (b"text,label\nliar,Name", "not JSON or JSON Lines"),
        (b'[\n{"text": "a", "spans": []},\n{"text": "b", "spans": []}', "line 3"),
        (LINES[0].encode("cp1252", "replace"), "save it as UTF-8"),
        (b'{"text": "a", "label": ["positive"]}', "keys are 'text', 'label'"),
        (b'{"text": "a", "spans": [], "label": [[0, 1, "L"]]}', "as doccano and as jsonl"),
        (b'[{"text": "a", "annotation_id": 1, "label": [{"start": 0}]}]', "JSON-MIN"),
        (b'[{"data": {"id": 1}, "annotations": [{"result": []}]}]', '"data" holds no text'),
        (b'{"id": 1, "spans": []}', "write it with `detect --keep text`"),
        (b'{"format_version": 4, "text": "a", "spans": []}', "format_version 4.*upgrade"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(InputError, match=f"(?s)a.json.*{message}"):
        read_corpus(tmp_path / "a.json")


@pytest.mark.parametrize(("name", "message"), [("a.parquet", "as JSON"), ("a.zip", "unpack it")])
def test_a_binary_file_is_not_blamed_on_its_encoding(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\xff")
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path / name)


def test_the_format_settles_an_ambiguous_file(tmp_path):
    (tmp_path / "a.json").write_text('{"text": "a", "spans": [], "label": [[0, 1, "L"]]}')
    assert read_corpus(tmp_path, format="doccano").documents[0].spans == (Span(0, 1, "L"),)
    assert read_corpus(tmp_path, format="jsonl").documents[0].spans == ()


@pytest.mark.parametrize(
    ("files", "format", "message"),
    [
        ({"a.txt": "An article."}, None, "has no annotations"),
        ({"a.txt": "An article."}, "brat", r"\*\.ann"),
        ({"a.txt": "An article."}, "ptc", "no train-articles folder"),
        ({"a.ann": "", "a.json": "[]"}, None, "brat files and a.json"),
        ({"a.json": '{"spans": []}', "b.json": '{"label": []}'}, None, "b.json is doccano"),
        ({"a.jsonl.gz": "{}"}, None, "gzip"),
        ({}, "conll", "choose from ptc, label-studio"),
    ],
)
def test_a_folder_that_cannot_be_read_names_the_cause(tmp_path, files, format, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path, format=format)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.jsonl", "does not exist"),
        (None, "NoneType"),
        (ROWS[0], "not dict"),
        ([], "no rows"),
    ],
)
def test_other_sources_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_corpus(source)


def test_rows_and_documents_in_memory():
    for source in (ROWS, DOCUMENTS, iter(ROWS)):
        corpus = read_corpus(source)
        assert (corpus.documents, corpus.format, corpus.problems) == (DOCUMENTS, "dataset", [])


def test_datasets():
    from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

    def features(spans):
        return Features({"id": Value("string"), "text": Value("string"), "spans": spans})

    span = {
        "start": Value("int32"),
        "end": Value("int32"),
        "label": ClassLabel(names=["A", "Name"]),
    }
    plain = Dataset.from_list(ROWS)
    numbered = Dataset.from_list(
        [ROWS[0] | {"spans": [{"start": 2, "end": 6, "label": 1}]}, ROWS[1]], features(List(span))
    )
    columns = [{"start": [2], "end": [6], "label": [1]}, {"start": [], "end": [], "label": []}]
    as_columns = Dataset.from_list(
        [row | {"spans": spans} for row, spans in zip(ROWS, columns, strict=True)],
        features({key: List(kind) for key, kind in span.items()}),
    )
    for dataset in (plain, plain.with_format("numpy"), numbered, as_columns):
        corpus = read_corpus(dataset)
        assert (corpus.documents, corpus.format, corpus.problems) == (DOCUMENTS, "dataset", [])

    splits = DatasetDict(train=Dataset.from_list(ROWS[:1]), validation=plain)
    assert read_corpus(splits).documents == DOCUMENTS[:1]
    assert read_corpus(splits, split="dev").documents == DOCUMENTS
    with pytest.raises(InputError, match=r"no 'test' split.*'train', 'validation'"):
        read_corpus(splits, split="test")
