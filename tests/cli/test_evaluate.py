import json
import shutil
from dataclasses import replace

import pytest

from propaganda_detection import Span
from tests import tiny

LABELS = "dev-task-flc-tc.labels"


@pytest.fixture
def corpus(tmp_path):
    """Each article's first label is one that the model will not give, so no score is perfect."""
    articles = [
        replace(a, spans=(Span(a.spans[0].start - 3, a.spans[0].end, "Scare"), *a.spans[1:]))
        for a in tiny.documents(8, seed=4)
    ]
    return tiny.write_ptc(tmp_path / "ptc", "dev", articles, LABELS)


def test_its_scores_are_the_scorers_for_its_submission(propaganda, tiny_model, corpus, tmp_path):
    _, out, _ = propaganda(
        "evaluate", "--model", tiny_model, "--data", corpus, "--json", "--submission", tmp_path
    )
    results = json.loads(out)
    assert results["format_version"] == 1
    assert results["techniques"]["tc"].keys() == tiny.CUES.keys()
    for task in ("si", "tc", "flc"):
        _, out, _ = propaganda(
            "score", "--task", task, "--json", corpus / LABELS, tmp_path / f"{task}.tsv"
        )
        assert 0.5 < results[task]["f1"] < 1
        assert json.loads(out)["f1"] == pytest.approx(results[task]["f1"])


def test_it_scores_what_the_pipeline_returns(propaganda, tiny_model, tiny_detect, corpus, tmp_path):
    propaganda("evaluate", "--model", tiny_model, "--data", corpus, "--submission", tmp_path)
    assert (tmp_path / "flc.tsv").read_text().splitlines() == [
        f"{article.id}\t{span['entity_group']}\t{span['start']}\t{span['end']}"
        for article in tiny.documents(8, seed=4)
        for span in tiny_detect(article.text)
    ]


def test_the_ablation_ends_at_the_models_scores(propaganda, tiny_model, corpus):
    command = ["evaluate", "--model", tiny_model, "--data", corpus, "--ablation"]
    results = json.loads(propaganda(*command, "--json")[1])
    si, tc = results["ablation"]["si"], results["ablation"]["tc"]
    assert [row["step"] for row in si] == ["si-1", "si-2", "union", "+ post-processing"]
    assert (si[-1]["f1"], tc[-1]["f1"]) == (results["si"]["f1"], results["tc"]["f1"])
    assert all(row["interval"][0] <= row["f1"] <= row["interval"][1] for row in si + tc)
    printed = propaganda(*command)[1]
    for step in ("tc-length", "+ top-n", "+ seen spans", "+ Repetition", "+ nesting", "+ stacker"):
        assert step in printed


def test_recording_rewrites_the_card(propaganda, tiny_model, corpus, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    propaganda("evaluate", "--model", folder, "--data", corpus, "--record", "<b>My test set")
    assert r"on 8 articles (\<b\>My test set)" in (folder / "README.md").read_text()
    assert json.loads((folder / "config.json").read_text())["evaluation"]["articles"] == 8


def test_without_labels_it_fills_in_the_template(propaganda, tiny_model, corpus, tmp_path):
    rows = [line.split("\t") for line in (corpus / LABELS).read_text().splitlines()]
    rows.insert(1, rows[0])
    (corpus / LABELS).unlink()
    template = "".join(f"{id_}\t?\t{start}\t{end}\n" for id_, _, start, end in rows)
    (corpus / "dev-task-TC-template.out").write_text(template)
    command = ["evaluate", "--model", tiny_model, "--data", corpus]
    status, _, err = propaganda(*command)
    assert status == 1
    assert "no labels for its dev articles" in err
    assert propaganda(*command, "--submission", tmp_path)[0] == 0
    written = [line.split("\t") for line in (tmp_path / "tc.tsv").read_text().splitlines()]
    assert [[row[0], *row[2:]] for row in written] == [[row[0], *row[2:]] for row in rows]
    assert written[0][1] != written[1][1]


def test_an_unusable_device_gets_one_line(propaganda, tiny_model, corpus):
    status, _, err = propaganda(
        "evaluate", "--model", tiny_model, "--data", corpus, "--device", "x"
    )
    assert status == 1
    assert err.splitlines()[-1].startswith("propaganda: the device x cannot be used")


def test_against_gives_the_paired_difference(propaganda, tiny_model, corpus, tmp_path):
    timid = shutil.copytree(tiny_model, tmp_path / "timid")
    config = json.loads((timid / "config.json").read_text())
    (timid / "config.json").write_text(json.dumps(config | {"span_threshold": 1.1}))
    command = ["evaluate", "--model", tiny_model, "--data", corpus, "--against"]
    results = json.loads(propaganda(*command, timid, "--json")[1])
    si, tc = results["against"]["si"], results["against"]["tc"]
    assert (si["f1"], si["difference"]) == (0, results["si"]["f1"])
    assert 0 < si["interval"][0] <= si["difference"] <= si["interval"][1]
    assert (tc["difference"], tc["interval"]) == (0, [0, 0])
    assert "Against timid" in propaganda(*command, timid)[1]


def test_it_scores_sentences_and_article_rates(propaganda, tiny_model, corpus):
    command = ["evaluate", "--model", tiny_model, "--data", corpus]
    results = json.loads(propaganda(*command, "--json")[1])
    assert results["sentences"]["f1"] == 1
    assert results["rates"]["rank_correlation"] > 0.8
    assert results["rates"]["rate"] == pytest.approx(results["rates"]["gold_rate"], rel=0.2)
    assert "Sentence F1 at a score of 0.4" in propaganda(*command)[1]
