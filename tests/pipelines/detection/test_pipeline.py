import itertools
import json
import textwrap

import pandas
import pytest
import torch
import transformers
from datasets import Dataset, Features

from propaganda_detection import InputError, pipeline
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from tests import tiny

TEXT = "The council met on Tuesday. One member said greedy crooks in the hall. We heard total ruin."
PLAIN = "The bridge was built of steel. "


def found(result):
    return [(span["word"], span["entity_group"]) for span in result]


def offsets(results):
    return [[(s["start"], s["end"], s["entity_group"]) for s in result] for result in results]


def test_it_is_a_transformers_pipeline_with_the_usual_keys(tiny_detect):
    assert pipeline is transformers.pipeline
    assert isinstance(tiny_detect, transformers.Pipeline)
    result = tiny_detect(TEXT)
    assert found(result) == [("greedy crooks", "Insult"), ("total ruin", "Scare")]
    assert json.loads(json.dumps(result)) == result
    for span in result:
        assert TEXT[span["start"] : span["end"]] == span["word"]
        assert 0 < span["score"] <= 1


@pytest.mark.parametrize("kind", [list, tuple, iter, lambda t: Dataset.from_dict({"t": t})["t"]])
def test_one_result_per_input_in_order(tiny_detect, kind):
    results = list(tiny_detect(kind([TEXT, "", " \n", "We heard certain doom."])))
    assert [len(result) for result in results] == [2, 0, 0, 1]


def test_nothing_in_nothing_out(tiny_detect):
    assert tiny_detect("") == tiny_detect([]) == tiny_detect({"text": TEXT, "spans": []}) == []


def test_an_endless_stream_gives_results(tiny_detect):
    assert found(next(tiny_detect(itertools.repeat(TEXT)))) == found(tiny_detect(TEXT))


def test_results_before_a_bad_item_of_a_stream_are_not_lost(tiny_detect):
    stream = tiny_detect(iter([TEXT, None]))
    assert len(next(stream)) == 2
    with pytest.raises(InputError, match="input 1 must be a string, not NoneType"):
        next(stream)


def test_the_batch_changes_nothing(tiny_detect):
    texts = [article.text for article in tiny.documents(8, seed=5)]
    alone = [tiny_detect(text, batch_size=1) for text in texts]
    together = tiny_detect(texts, batch_size=64)
    assert offsets(together) == offsets(alone)
    scores = [[span["score"] for result in side for span in result] for side in (alone, together)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_batches_have_the_size_asked_for_and_span_documents(tiny_model):
    detect, sizes = pipeline("propaganda-detection", model=str(tiny_model), batch_size=3), []
    detect.model.members["si-1"].classifier.register_forward_hook(
        lambda _, inputs, output: sizes.append(len(output))
    )
    detect([PLAIN] * 7)
    assert sizes == [3, 3, 1]


def test_dtype_and_device_are_honoured(tiny_model, tiny_detect):
    detect = pipeline("propaganda-detection", model=str(tiny_model), dtype="bfloat16", device="cpu")
    tagger = detect.model.members["si-1"]
    assert (tagger.dtype, tagger.crf.transitions.dtype) == (torch.bfloat16, torch.float32)
    assert found(detect(TEXT)) == found(tiny_detect(TEXT))
    moved = pipeline("propaganda-detection", model=str(tiny_model), device="meta")
    assert {parameter.device.type for parameter in moved.model.parameters()} == {"meta"}


@pytest.mark.parametrize(
    "text",
    [
        PLAIN * 850 + "We heard greedy crooks.",
        "the council met " * 700 + "and we heard greedy crooks",
        f"\n\ufeff💩 {PLAIN * 3}We heard greedy crooks",
        "A <mask> met </s> on Tuesday. We heard greedy crooks.",
        "Cafe\u0301 \ud83d   met. We heard greedy crooks.",
    ],
    ids=["long", "no punctuation", "emoji", "special tokens", "broken characters"],
)
def test_a_span_at_the_very_end_is_found(tiny_detect, text):
    last = tiny_detect(text)[-1]
    assert text[last["start"] : last["end"]] == last["word"] == "greedy crooks"


@pytest.mark.parametrize(
    "layout",
    [
        lambda text: text.replace(". ", ".\n"),
        lambda text: text.replace(". ", ".\r\n\r\n"),
        lambda text: textwrap.fill(text, 25),
        lambda text: text.replace(" ", "\u00a0 "),
    ],
)
def test_layout_changes_no_span(tiny_detect, layout):
    words = [(" ".join(word.split()), label) for word, label in found(tiny_detect(layout(TEXT)))]
    assert words == found(tiny_detect(TEXT))


def test_given_spans_keep_their_order_and_a_repeat_gets_the_next_technique(tiny_detect):
    insult, scare = (44, 57), (80, 90)
    result = tiny_detect({"text": TEXT, "spans": [scare, insult, scare]})
    assert [(span["start"], span["end"]) for span in result] == [scare, insult, scare]
    assert [span["entity_group"] for span in result[:2]] == ["Scare", "Insult"]
    assert result[2]["entity_group"] != "Scare"
    assert result[2]["score"] < result[0]["score"]


def test_a_given_span_may_be_blank_or_cut_a_word(tiny_detect):
    assert [s["word"] for s in tiny_detect({"text": TEXT, "spans": [(3, 4), (1, 6)]})] == [
        " ",
        "he co",
    ]
    assert len(tiny_detect({"text": "  ", "spans": [(0, 1)]})) == 1


def test_filters(tiny_detect, tiny_model):
    weaker, stronger = sorted(tiny_detect(TEXT), key=lambda span: span["score"])
    assert tiny_detect(TEXT, threshold=stronger["score"]) == [stronger]
    assert tiny_detect(TEXT, techniques=[weaker["entity_group"]]) == [weaker]
    scares = pipeline("propaganda-detection", model=str(tiny_model), techniques="Scare")
    assert found(scares(TEXT)) == [("total ruin", "Scare")]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (None, {}, "the input must be a string, not NoneType"),
        (b"bytes", {}, "not bytes.*decode it"),
        ([TEXT, 7], {}, "input 1 must be a string, not int"),
        ({"body": TEXT}, {}, 'no "text" key'),
        ({"text": TEXT, "spans": [(5, 2)]}, {}, r"\(5, 2\) is reversed"),
        ({"text": TEXT, "spans": [(5, 999)]}, {}, "out of range"),
        ({"text": TEXT, "spans": [(1.5, 3)]}, {}, "not two integers"),
        ({"text": TEXT, "spans": [(0, 3)] * 4}, {}, "given 4 times"),
        (TEXT, {"threshold": 50}, "from 0 to 1"),
        (TEXT, {"techniques": ["Irony"]}, "unknown technique 'Irony'"),
        (TEXT, {"batch_size": 0}, "positive integer"),
        (TEXT, {"level": "word"}, "level must be one of"),
        (TEXT, {"language": "Klingon"}, "two-letter code"),
        (TEXT, {"top_k": 2}, 'has no "spans"'),
        ({"text": TEXT, "spans": []}, {"level": "article"}, 'only with level="span"'),
        (TEXT, {"treshold": 0.5}, "unknown option 'treshold'"),
    ],
)
def test_bad_input_names_the_cause(tiny_detect, inputs, options, message):
    with pytest.raises(InputError, match=message):
        tiny_detect(inputs, **options)


def test_only_a_text_over_the_limit_is_refused(tiny_detect):
    assert MAX_CHARACTERS >= 5_000_000
    assert len(tiny_detect(TEXT.rjust(MAX_CHARACTERS))) == 2
    with pytest.raises(InputError, match="over the limit"):
        tiny_detect(TEXT.rjust(MAX_CHARACTERS + 1))


def test_another_language_gets_a_warning(tiny_detect):
    with pytest.warns(UserWarning, match="English-only"):
        tiny_detect("Городской совет собрался во вторник и обсудил новый мост.")


@pytest.mark.parametrize("level", ["span", "sentence", "article"])
def test_a_series_gives_a_column_with_its_index(tiny_detect, level):
    frame = pandas.DataFrame({"text": [PLAIN, TEXT, ""]}, index=[7, 3, 7])
    result = frame.assign(found=tiny_detect(frame["text"], level=level))
    assert result["found"].tolist() == tiny_detect([PLAIN, TEXT, ""], level=level)


def test_a_missing_text_in_a_series_is_named_by_its_index(tiny_detect):
    with pytest.raises(InputError, match="input 'b' must be a string"):
        tiny_detect(pandas.Series({"a": TEXT, "b": None}))


@pytest.mark.parametrize("level", ["span", "sentence", "article"])
def test_a_dataset_is_mapped_whatever_its_first_batch_holds(tiny_detect, level):
    texts = Dataset.from_dict({"text": ["", TEXT]})
    mapped = texts.map(
        lambda rows: {"found": tiny_detect(rows["text"], level=level, batch_size=1)},
        batched=True,
        batch_size=1,
        features=Features({**texts.features, "found": tiny_detect.features(level)}),
        new_fingerprint="mapped",
    )
    assert list(mapped["found"]) == tiny_detect(["", TEXT], level=level, batch_size=1)


def test_top_k_ranks_the_techniques_of_each_given_span(tiny_detect):
    result = tiny_detect({"text": TEXT, "spans": [(80, 90), (44, 57)]}, top_k=5)
    assert [span["start"] for span in result] == [80] * 3 + [44] * 3
    for own, best in ((result[:3], "Scare"), (result[3:], "Insult")):
        assert own[0]["entity_group"] == best
        assert {span["entity_group"] for span in own} == set(tiny.CUES)
        assert own == sorted(own, key=lambda span: -span["score"])


def test_found_and_given_spans_know_whose_words_they_are(tiny_detect):
    text = 'One member said greedy crooks in the hall. "We heard total ruin."'
    own, quoted = tiny_detect(text)
    assert (own["quoted"], quoted["quoted"]) == (False, True)
    assert (tiny_detect(text, quoted=False), tiny_detect(text, quoted=True)) == ([own], [quoted])
    assert tiny_detect({"text": text, "spans": [quoted]})[0]["quoted"] is True


def test_sentences_and_the_article(tiny_detect):
    plain, *loaded = tiny_detect(TEXT, level="sentence")
    assert " ".join(sentence["word"] for sentence in (plain, *loaded)) == TEXT
    assert [sentence["entity_group"] for sentence in loaded] == ["Insult", "Scare"]
    assert plain["score"] < 0.4 < min(sentence["score"] for sentence in loaded)
    article = tiny_detect(TEXT, level="article")
    assert article["rate"] * article["words"] / 1000 == pytest.approx(2, abs=0.3)
    assert tiny_detect("", level="sentence") == []
    assert tiny_detect("", level="article")["rate"] == 0
    with pytest.warns(UserWarning, match="English-only"):
        assert tiny_detect("他们是骗子。", level="article")["words"] == 5


def test_transformers_own_factory_takes_bundled_names(monkeypatch, tiny_model):
    monkeypatch.setattr("propaganda_detection.registration.bundled", lambda name: str(tiny_model))
    assert len(transformers.pipeline("propaganda-detection", model="fast")(TEXT)) == 2
