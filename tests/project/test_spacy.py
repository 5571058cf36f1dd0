import subprocess
import sys

import pytest
import spacy

TEXT = 'One member said greedy crooks in the hall. "We heard total ruin."'


@pytest.fixture
def nlp(tiny_model):
    nlp = spacy.blank("en")
    nlp.add_pipe("propaganda", config={"model": str(tiny_model)})
    return nlp


def test_it_fills_a_span_group_with_the_pipelines_results(nlp, tiny_detect):
    doc = nlp(TEXT)
    group = doc.spans["propaganda"]
    assert [(s.text, s.label_) for s in group] == [
        ("greedy crooks", "Insult"),
        ("total ruin", "Scare"),
    ]
    assert group.attrs == {
        "scores": [s["score"] for s in tiny_detect(TEXT)],
        "quoted": [False, True],
        "voice": ["reported", "quoted"],
        "speaker": [None, None],
    }


def test_a_saved_pipeline_streams_documents_in_order(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    docs = spacy.load(tmp_path).pipe(["", TEXT, "We heard certain doom."])
    assert [len(doc.spans["propaganda"]) for doc in docs] == [0, 2, 1]


def test_other_uses_of_spacy_do_not_import_the_package():
    code = "import spacy, sys; assert spacy.blank('en').has_factory('propaganda');"
    code += "assert 'propaganda_detection' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
