"""Each annotation tool's export, with its traps."""

import json

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import read_corpus

TEXT = "💩 The liar\nwill ruin us, the liar."


def found(corpus):
    return {d.id: [(d.text[s.start : s.end], s.label) for s in d.spans] for d in corpus.documents}


def kinds(corpus):
    return [problem.kind for problem in corpus.problems]


@pytest.fixture
def read(tmp_path):
    def read(rows, name="export.json", **options):
        lines = name.endswith(".jsonl")
        content = "\n".join(map(json.dumps, rows)) if lines else json.dumps(rows)
        (tmp_path / name).write_text(content)
        return read_corpus(tmp_path / name, **options)

    return read


def region(start, end, *labels, to_name="text", **value):
    value = {"start": start, "end": end, "labels": list(labels), **value}
    return {"type": "labels", "from_name": "label", "to_name": to_name, "value": value}


def annotation(*regions, **fields):
    return {"was_cancelled": False, "completed_by": 1, "result": list(regions), **fields}


def task(id, *annotations, data=None, **fields):
    data = data or {"text": TEXT + " " * id}
    return {"id": id, "data": data, "annotations": list(annotations), **fields}


def test_label_studio_counts_code_points_and_escapes_line_breaks(read):
    regions = region(6, 10, "Name", "Loaded"), region(6, 20, "Fear", text="liar\\nwill ruin")
    corpus = read([task(1, annotation(*regions))])
    assert (corpus.format, corpus.problems) == ("label-studio", [])
    assert found(corpus) == {
        "1": [("liar", "Name"), ("liar", "Loaded"), ("liar\nwill ruin", "Fear")]
    }


def test_label_studio_keeps_only_tasks_that_someone_submitted(read):
    predictions = [{"result": [region(6, 10, "Name")]}]
    corpus = read(
        [
            task(1, annotation()),
            task(2),
            task(3, annotation(was_cancelled=True)),
            task(4, predictions=predictions),
            task(5, annotation(region(16, 20, "Fear")), predictions=predictions),
            task(6, predictions=[17]),
            task(7, annotation(result=None)),
            task(8, annotation({"type": "labels"})),
        ]
    )
    assert found(corpus) == {"1": [], "5": [("ruin", "Fear")]}
    assert kinds(corpus).count("article dropped, nobody labelled it") == 5
    assert "model-labelled" not in corpus.summary()


def test_label_studio_prefers_ground_truth_then_the_latest(read):
    old = annotation(region(6, 10, "Old"), updated_at="2024-01-01T10:00:00Z")
    new = annotation(region(6, 10, "New"), updated_at="2024-02-01T10:00:00Z")
    skipped = annotation(was_cancelled=True, updated_at="2024-03-01T10:00:00Z")
    corpus = read([task(1, new, old, skipped), task(2, old | {"ground_truth": True}, new)])
    assert found(corpus) == {"1": [("liar", "New")], "2": [("liar", "Old")]}
    assert len(corpus.problems) == 3


def test_label_studio_text_is_the_field_that_the_spans_agree_with(read):
    data = {"text": "A summary of the liar", "body": TEXT}
    corpus = read([task(1, annotation(region(6, 10, "Name", text="liar")), data=data)])
    assert corpus.documents[0].text == TEXT


def test_label_studio_asks_which_field_is_the_text(read):
    rows = [
        task(1, annotation(region(6, 10, "Name")), data={"title": "A long title", "body": TEXT})
    ]
    for key in (None, "absent"):
        with pytest.raises(InputError, match=r"\['body', 'title'\] with --text-key"):
            read(rows, text_key=key)
    assert found(read(rows, text_key="body")) == {"1": [("liar", "Name")]}


def test_label_studio_results_that_are_not_spans_of_the_text(read):
    regions = (
        region(6, 10, "Name", text="liar"),
        region(0, 4, "Fear", text="ruin", to_name="title"),
        {"type": "choices", "value": {"choices": ["Opinion"]}},
    )
    corpus = read([task(1, annotation(*regions), data={"text": TEXT, "title": "ruin"})])
    assert found(corpus) == {"1": [("liar", "Name")]}
    assert kinds(corpus) == [
        "span dropped, it labels another field",
        "result ignored, it is not a span",
    ]


@pytest.mark.parametrize(
    "row",
    [
        {"text": "💩 liar", "label": [[3, 7, "Name"]]},
        {"data": "💩 liar", "label": [[3, 7, "Name"]]},
        {"text": "💩 liar", "labels": [[3, 7, "Name"]]},
        {"text": "💩 liar", "entities": [{"label": "Name", "start_offset": 3, "end_offset": 7}]},
    ],
)
def test_doccano_counts_utf16_units(read, row):
    corpus = read([{"id": 4, **row}], "all.jsonl")
    assert (corpus.format, corpus.problems) == ("doccano", [])
    assert found(corpus) == {"4": [("liar", "Name")]}


def test_doccano_offsets_in_code_points_are_noticed(read):
    corpus = read([{"text": TEXT, "label": [[6, 10, "Name"], [1, 5, "Name"]]}], "all.jsonl")
    assert "may not be in UTF-16" in kinds(corpus)[0]
    assert "cut a character in two" in kinds(corpus)[1]


def test_doccano_rows_without_spans_need_an_author(read):
    rows = [{"id": 1, "text": "Unread.", "label": []}]
    rows += [{"id": 2, "text": "Plain.", "label": [], "labelled_by": "me"}]
    assert found(read(rows, "all.jsonl")) == {"2": []}


def test_a_folder_with_one_doccano_file_per_annotator(read, tmp_path):
    def rows(*labels):
        return [{"id": n, "text": f"liar {n}", "label": label} for n, label in enumerate(labels)]

    read(rows([[0, 4, "A"]], [[0, 4, "A"]]), "a.jsonl")
    read(rows([[0, 4, "B"]], []), "b.jsonl")
    assert found(read_corpus(tmp_path)) == {"0": [("liar", "B")], "1": [("liar", "A")]}


def test_prodigy_keeps_the_last_accepted_answer(read):
    spans = [{"start": 6, "end": 10, "label": "Name", "token_start": 2, "token_end": 2}]
    rows = [
        {"text": TEXT, "spans": [], "answer": "accept"},
        {"text": TEXT, "spans": spans, "answer": "accept"},
        {"text": "Plain.", "answer": "accept"},
        {"text": TEXT + "!", "spans": spans, "answer": "reject"},
        {"text": TEXT + "?", "spans": spans, "answer": "ignore"},
        *[{"text": "Unread.", "spans": []}] * 6,
    ]
    corpus = read(rows, "db.jsonl")
    assert corpus.format == "prodigy"
    assert list(found(corpus).values()) == [[("liar", "Name")], []]
    assert len(corpus.problems) == 9


def test_semeval_is_json_in_a_txt_file(read):
    labels = [
        {"start": 7, "end": 11, "technique": "Name calling/Labeling", "text_fragment": "liar"}
    ]
    rows = [{"id": "007", "text": TEXT, "labels": labels}, {"id": "8", "text": "Hi", "labels": []}]
    corpus = read(rows, "training_set_task2.txt")
    assert (corpus.format, kinds(corpus)) == ("semeval2021", ["span moved to its stored text"])
    assert found(corpus) == {"007": [("liar", "Name calling/Labeling")], "8": []}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_brat_fragments_however_the_files_were_saved(tmp_path, bom, newline):
    lines = "T1\tFear 6 10;11 20\tliar will ruin\nT2\tName 29 33\tliar\n#1\tNote T1\tsure\n"
    files = {"a.txt": TEXT, "a.ann": lines}
    write(tmp_path, {name: bom + text.replace("\n", newline) for name, text in files.items()})
    for source in (tmp_path, tmp_path / "a.ann", tmp_path / "a.txt"):
        corpus = read_corpus(source)
        assert found(corpus) == {"a": [(f"liar{newline}will ruin", "Fear"), ("liar", "Name")]}
        assert corpus.documents[0].spans[1].end == len(corpus.documents[0].text) - 1


def test_brat_collection_with_faults(tmp_path):
    files = {
        "news/a.v2.txt": TEXT,
        "news/a.v2.ann": "T1\tFear 6 10;16 20\tliar ruin\nT2\tName six\nR1\tCause Arg1:T1 Arg2:T2",
        "news/._a.ann": b"\0\5\xff",
        "plain.txt": "Plain.",
        "plain.ann": "# no propaganda",
        "unread.txt": "Unread.",
        "unread.ann": "",
        "alone.txt": "Alone.",
        "orphan.ann": "T1\tName 0 4\tliar",
        "latin.txt": "é liar".encode("latin-1"),
        "latin.ann": "T1\tName 2 6\tliar",
    }
    write(tmp_path, files)
    corpus = read_corpus(tmp_path)
    assert found(corpus) == {"news/a.v2": [("liar", "Fear"), ("ruin", "Fear")], "plain": []}
    places = sorted(problem.where.removeprefix(f"{tmp_path}/") for problem in corpus.problems)
    lines = [f"news/a.v2.ann, line {number}" for number in (1, 2, 3)]
    assert places == ["alone.txt", "latin.ann", *lines, "orphan.ann", "unread.ann"]


@pytest.mark.parametrize("labels", ["dev-task-flc-tc.labels", "datasets/dev-task2-TC.labels"])
def test_ptc_in_both_layouts(tmp_path, labels):
    write(tmp_path, {labels: "7\tName\t6\t10\n"})
    write((tmp_path / labels).parent, {"dev-articles/article7.txt": TEXT})
    corpus = read_corpus(tmp_path, split="dev")
    assert (corpus.format, found(corpus)) == ("ptc", {"7": [("liar", "Name")]})
