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


def test_label_studios_older_name_for_annotations_beats_predictions(read):
    person, model = ([annotation(region(6, 10, label))] for label in ("Name", "Fear"))
    corpus = read([{"id": 1, "data": {"text": TEXT}, "completions": person, "predictions": model}])
    assert found(corpus) == {"1": [("liar", "Name")]}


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


def test_doccano_projects_that_count_graphemes(read):
    rows = [
        {"id": 1, "text": "👩‍👧🇫🇷e\u0301 A liar", "label": [[6, 10, "Name"]]},
        {"id": 2, "text": "One\r\n\r\nbig liar", "label": [[9, 13, "Name"]]},
    ]
    corpus = read(rows, "all.jsonl", format="doccano-graphemes")
    assert found(corpus) == {"1": [("liar", "Name")], "2": [("liar", "Name")]}
    assert corpus.problems == []


def test_doccano_offsets_that_fit_both_counts_name_the_option(read):
    corpus = read([{"text": "💩💩💩💩 big fib now", "label": [[9, 12, "Name"]]}], "all.jsonl")
    assert "--format doccano-graphemes" in corpus.summary()


@pytest.mark.parametrize(
    "link", ["/data/upload/1/a.txt", "/data/local-files/?d=my news/a.txt", "s3://bucket/a.txt"]
)
def test_label_studio_links_are_not_texts(read, link):
    linked = task(1, annotation(region(6, 10, "Name")), data={"text": link})
    with pytest.raises(InputError, match=r"links, such as .*not texts"):
        read([linked])
    assert found(read([linked, task(2, annotation()), task(3, annotation())])) == {"2": [], "3": []}


@pytest.mark.parametrize(
    ("start", "end", "stored", "right"),
    [
        (2, 10, "he li", "The liar"),
        (2, 34, "ruin", TEXT[2:]),
    ],
    ids=["word", "sentence"],
)
def test_label_studio_granularity_widens_the_offsets_alone(read, start, end, stored, right):
    data = {"title": "A long title for this article here", "body": TEXT}
    regions = region(start, end, "A", text=stored), region(16, 20, "B", text="ui")
    corpus = read([task(1, annotation(*regions), data=data)])
    assert found(corpus) == {"1": [(right, "A"), ("ruin", "B")]}


def test_label_studio_offsets_in_utf16_are_not_taken_for_widened_ones(read):
    rows = [
        task(1, annotation(region(0, 9, "A", text="💩💩 liar")), data={"text": "💩💩 liar I say"})
    ]
    assert found(read(rows)) == {"1": [("💩💩 liar", "A")]}


def test_label_studio_storage_has_a_file_for_each_annotation(tmp_path):
    def stored(id, *regions, **fields):
        return json.dumps(annotation(*regions, task={"id": id, "data": {"body": TEXT}}, **fields))

    files = {
        "9": stored(1, region(6, 10, "Old"), updated_at="2024-01-01"),
        "10.json": stored(1, region(6, 10, "New"), updated_at="2024-02-01"),
        "11.json": stored(1, was_cancelled=True, completed_by={"id": 2}),
        "12": stored(2),
    }
    write(tmp_path, files)
    corpus = read_corpus(tmp_path)
    assert found(corpus) == {"1": [("liar", "New")], "2": []}
    assert "nobody labelled" not in corpus.summary()


def answer(verdict, *spans, text=TEXT, **fields):
    keys = ("start", "end", "label", "answer")
    spans = [dict(zip(keys, span, strict=False)) for span in spans]
    return {"text": text, "spans": spans, "answer": verdict, **fields}


LIAR, RUIN, WILL = (6, 10, "Name"), (16, 20, "Fear"), (11, 15, "Fear")


def test_prodigy_spans_with_answers_of_their_own(read):
    corpus = read([answer("accept", LIAR, (*RUIN, "reject"), (*WILL, "ignore"))], "db.jsonl")
    assert found(corpus) == {"1": [("liar", "Name")]}


@pytest.mark.parametrize("view", [{"_view_id": "ner"}, {"_view_id": "spans"}, {}])
def test_prodigy_binary_answers_add_up(read, view):
    answers = [("accept", WILL), ("accept", LIAR), ("accept", RUIN), ("reject", WILL)]
    rows = [answer(*each, **view) for each in answers]
    corpus = read([*rows, answer("reject", LIAR, text=TEXT + "!", **view)], "db.jsonl")
    assert found(corpus) == {"1": [("liar", "Name"), ("ruin", "Fear")]}
    assert corpus.unreviewed == {"1"}


def test_prodigy_manual_answers_replace_each_other_and_binary_ones(read):
    rows = [
        answer("accept", LIAR, _view_id="spans_manual", _session_id="2024-01-01_10-00-00"),
        answer("accept", RUIN, _view_id="spans_manual", _session_id="2024-01-02_10-00-00"),
        answer("accept", WILL, _view_id="spans"),
        answer("accept", text="Only classified.", _view_id="classification"),
    ]
    corpus = read(rows, "db.jsonl")
    assert (found(corpus), corpus.agreement) == ({"1": [("ruin", "Fear")]}, None)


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


@pytest.mark.parametrize(
    "bad",
    [
        "7\tName\t9\t4",
        "7\tName\t0\t99",
        "9\tName\t0\t4",
        '7\t"Name\t0\t4',
        "7 Name 0 4",
        "id\ta\tb\tc",
    ],
)
def test_one_bad_row_does_not_stop_ptc(tmp_path, bad):
    rows = f"7\tName\t6\t10\n{bad}\n7\tFear\t16\t20\n"
    write(tmp_path, {"train-task-flc-tc.labels": rows, "train-articles/article7.txt": TEXT})
    corpus = read_corpus(tmp_path)
    assert found(corpus) == {"7": [("liar", "Name"), ("ruin", "Fear")]}
    assert [problem.where[-6:] for problem in corpus.problems] == ["line 2"]


def test_a_ptc_article_that_lost_its_labels_is_not_free_of_propaganda(tmp_path):
    texts = {1: TEXT, 2: TEXT, 3: "Plain.", 4: b"\xff"}
    write(tmp_path, {f"train-articles/article{id}.txt": text for id, text in texts.items()})
    write(tmp_path, {"train-task-flc-tc.labels": "1\tName\t6\t10\n2,Name,6,10\n".encode("utf-16")})
    assert found(read_corpus(tmp_path)) == {"1": [("liar", "Name")], "3": []}
    write(tmp_path, {"train-task-flc-tc.labels": "1,Name,6,10\n"})
    with pytest.raises(InputError, match=r"(?s)no usable label.*separated by tabs"):
        read_corpus(tmp_path)
