"""Articles that several people labelled."""

import json

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import read_corpus, review_file
from propaganda_detection.processing.formats.annotations.exports import doccano_row
from propaganda_detection.processing.spans import Document, Span

TEXT = "The big liar will ruin us."
LIAR, BIG_LIAR, RUIN = [8, 12, "Name"], [4, 12, "Name"], [18, 22, "Fear"]


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, rows in files.items():
            (tmp_path / f"{name}.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in rows))
        return read_corpus(tmp_path)

    return read


def spans(corpus):
    return {d.id: [[s.start, s.end, s.label] for s in d.spans] for d in corpus.documents}


def objects(labels):
    return [{"start": start, "end": end, "label": label} for start, end, label in labels]


def doccano(who, labels):
    return [{"id": 1, "text": TEXT, "label": labels}]


def jsonl(who, labels):
    return [{"id": 1, "text": TEXT, "spans": objects(labels)}]


def prodigy(who, labels, **fields):
    return [jsonl(who, labels)[0] | {"answer": "accept", "_annotator_id": who, **fields}]


def label_studio(who, labels, **fields):
    result = [{"value": {"start": a, "end": b, "labels": [label]}} for a, b, label in labels]
    annotations = [{"completed_by": who, "result": result, **fields}]
    return [{"id": 1, "data": {"text": TEXT}, "annotations": annotations}]


def review(who, labels):
    article = review_file.ReviewedArticle("1", TEXT)
    kept = {f"added-{n}": review_file.ReviewedSpan(*span, "kept") for n, span in enumerate(labels)}
    change = review_file.change_record(article.key, kept, True)
    return [review_file.header(), article.record(), change]


@pytest.mark.parametrize("tool", [doccano, jsonl, prodigy, label_studio, review])
def test_nobodys_work_is_lost_and_their_agreement_is_told(read, tool):
    work = {"ann": tool("ann", [BIG_LIAR, RUIN]), "bo": tool("bo", [LIAR, [18, 22, "Doubt"]])}
    named_in_rows = tool in (prodigy, label_studio)
    corpus = read({"all": work["ann"] + work["bo"]} if named_in_rows else work)
    assert spans(corpus) == {"1": [BIG_LIAR, RUIN, [18, 22, "Doubt"]]}
    assert "annotators disagree" in corpus.summary()
    # SI: precision (1 + 1) / 2 and recall (0.5 + 1) / 2. FLC: 1 / 2 and 0.5 / 2.
    assert "2 annotators on 1 shared article: SI F1 85.7, FLC F1 33.3" in corpus.summary()


def test_someone_who_read_the_article_and_found_nothing_lowers_the_agreement(read):
    corpus = read(
        {"all": [row for n, s in enumerate(([LIAR], [LIAR], [])) for row in label_studio(n, s)]}
    )
    assert spans(corpus) == {"1": [LIAR]}
    assert (corpus.agreement.annotators, corpus.agreement.si) == (3, pytest.approx(0.5))


@pytest.mark.parametrize(
    ("tool", "mark"), [(label_studio, {"ground_truth": True}), (prodigy, {"_view_id": "review"})]
)
def test_a_final_word_settles_a_disagreement(read, tool, mark):
    corpus = read(
        {"all": tool("cy", [LIAR], **mark) + tool("ann", [BIG_LIAR]) + tool("bo", [RUIN])}
    )
    assert spans(corpus) == {"1": [LIAR]}
    assert "disagree" not in corpus.summary()


@pytest.mark.parametrize(
    "imported", [{}, {"labelled_by": "propaganda-detection"}, {"labelled_by": "x"}]
)
@pytest.mark.parametrize("idle", ["a", "z"])
def test_a_doccano_member_who_did_nothing_changes_nothing(read, imported, idle):
    row = {"id": 1, "text": TEXT, **imported}
    corpus = read({"m": [row | {"label": [LIAR]}], idle: [row | {"label": []}], "new": []})
    assert (spans(corpus), corpus.agreement) == ({"1": [LIAR]}, None)
    assert "dropped" not in corpus.summary()


def test_suggestions_that_nobody_touched_are_not_a_members_work(read):
    suggested = [{"start": 18, "end": 22, "entity_group": "Fear"}]
    rows = [doccano_row(id, TEXT + " " * id, suggested) for id in range(4)]

    def member(*labels):
        return [row | {"label": label} for row, label in zip(rows, labels, strict=True)]

    corpus = read({"importer": member([RUIN], [RUIN], [LIAR], []), "z": member([LIAR], [], [], [])})
    assert spans(corpus) == {"0": [LIAR], "1": [RUIN], "2": [LIAR], "3": []}
    assert (corpus.unreviewed, corpus.agreement) == ({"1"}, None)


def test_a_review_gives_its_finished_articles_with_or_without_spans(read):
    unfinished = review_file.ReviewedArticle("2", "Unread.").record()
    corpus = read({"review": [*review("ann", []), unfinished]})
    assert (corpus.format, corpus.documents) == ("review", [Document("1", TEXT)])
    with pytest.raises(InputError, match="mixes formats"):
        read({"other": doccano("bo", [LIAR])})


def test_annotators_who_agree_keep_their_nested_spans(read):
    corpus = read({who: doccano(who, [BIG_LIAR, LIAR]) for who in "ab"})
    assert corpus.documents[0].spans == (Span(*BIG_LIAR), Span(*LIAR))
    assert (corpus.problems, corpus.agreement.flc) == ([], 1)
