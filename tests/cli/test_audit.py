import json
import re
import shutil

import pytest

from propaganda_detection import Document, evaluate
from propaganda_detection.pipelines.evaluation.audit import audit_model
from tests import tiny

NEWS = """\
Title,Body,Leaning
A,We heard total ruin. We heard greedy crooks.,Left
B,The council met on Tuesday.,left
C,We heard deadly chaos. Trump was absent.,right
D,The vote came after lunch.,
"""


class Partisan:
    """Flags "clowns" always, "liars" only beside Trump, and names "crooks" by who is meant."""

    backend = "none"

    def __call__(self, texts):
        for text in texts:
            labels = {"clowns": "Insult", "crooks": "Insult" if "Trump" in text else "Scare"}
            labels |= {"liars": "Insult", "Moon orbits": "Scare"}
            yield [
                {"start": found.start(), "end": found.end(), "entity_group": labels[found[0]]}
                for found in re.finditer("clowns|crooks|(?<=Trump hires )liars|Moon orbits", text)
            ]


@pytest.fixture
def news(tmp_path):
    (tmp_path / "news.csv").write_text(NEWS, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "news.csv"


def test_it_counts_what_the_swaps_change():
    texts = ["Donald Trump hires liars and crooks. They are clowns.", "No name, only clowns."]
    audit = audit_model(Partisan(), [Document("1", text) for text in texts], {})
    assert audit["swaps"] == {
        "articles": 1,
        "all": {"spans": 3, "same_technique": 1, "any_technique": 2},
        "beside_a_name": {"spans": 2, "same_technique": 0, "any_technique": 1},
    }
    plain = audit["plain_text"]
    assert plain["words"] > 2000
    assert (plain["spans"], plain["per_1000_words"]) == (1, 1000 / plain["words"])


def test_it_gives_rates_by_leaning(propaganda, tiny_model, news):
    command = ["evaluate", "--model", tiny_model, "--audit", news, "--json"]
    leanings = json.loads(propaganda(*command)[1])["audit"]["leanings"]
    assert list(leanings) == ["(none)", "left", "right"]
    assert leanings["left"] == {"articles": 2, "words": 13, "spans": 2, "per_1000_words": 2000 / 13}
    _, out, messages = propaganda(*command, "--limit", 2)
    assert list(json.loads(out)["audit"]["leanings"]) == ["left"]
    assert "only the first 2 articles" in messages


def test_without_articles_it_says_what_it_could_not_measure(propaganda, tiny_model):
    status, out, _ = propaganda("evaluate", "--model", tiny_model, "--audit")
    assert (status, out.count("were not measured")) == (0, 2)
    assert "Plain expository text" in out


def test_the_card_keeps_both_a_recorded_audit_and_later_scores(
    propaganda, tiny_model, tiny_data, news, tmp_path
):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    propaganda("evaluate", "--model", folder, "--audit", news, "--record", "News")
    assert "held-out training articles" in (folder / "README.md").read_text()
    propaganda("evaluate", "--model", folder, "--data", tiny_data, "--record", "Leaflets")
    propaganda("evaluate", "--model", folder, "--audit", "--record", "Plain")
    card = (folder / "README.md").read_text()
    assert "(Leaflets)" in card and "| Leaning: left | 2 | 13 | 2 | 153.8 |" in card


def test_python_gets_the_same_audit(propaganda, tiny_model, tiny_data, news):
    command = ["evaluate", "--model", tiny_model, "--data", tiny_data, "--audit", news]
    expected = json.loads(propaganda(*command, "--json")[1])["audit"]
    assert evaluate(tiny_model, tiny.documents(), audit=news)["audit"] == expected
    given = evaluate(tiny_model, tiny.documents(2), audit={"left": ["We heard total ruin."]})
    assert given["audit"]["leanings"]["left"]["per_1000_words"] == 250
    assert expected["swaps"]["articles"] == 0 and propaganda(*command)[0] == 0


@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("", "", "needs labelled articles"),
        ("--audit --ablation", "", "needs labelled articles"),
        ("--audit news.csv", "text,side\nA.,left\n", "no column 'leaning'; it has 'text', 'side'"),
        ("--audit news.csv", "leaning,text\nleft\n", "cannot be read"),
        ("--audit news.csv", "leaning,text\n", "no article"),
        ("--audit news.csv --limit 0", NEWS, "at least 1"),
        ("--audit absent.csv", "", "absent.csv"),
    ],
)
def test_what_cannot_be_audited_is_refused(
    propaganda, tmp_path, monkeypatch, options, content, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news.csv").write_text(content)
    status, _, messages = propaganda("evaluate", *options.split())
    assert status == 1 and cause in messages
