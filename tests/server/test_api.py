import json
from http.client import HTTPConnection

import httpx2
import pytest
from huggingface_hub import InferenceClient, constants
from huggingface_hub.errors import HfHubHTTPError

from propaganda_detection.pipelines.detection.options import LEVELS
from propaganda_detection.server.app import create_app
from propaganda_detection.server.guards import MAX_BODY_BYTES
from tests import tiny
from tests.report.fakes import DOUBT, LOADED, NAME, SAMPLE, rates_in, sentences_in, spans_in
from tests.server.serving import serving

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def inference(url, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)  # It would block loopback too.
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return InferenceClient(url, token="unused")


def test_the_hugging_face_client_gets_the_pipelines_spans(inference):
    text = f"💩 {SAMPLE}"
    keys = ("entity_group", "score", "word", "start", "end")
    found = inference.token_classification(text)
    assert [[getattr(span, key) for key in keys] for span in found] == [
        [span[key] for key in keys] for span in spans_in(text)
    ]
    assert inference.token_classification("") == []


def test_the_hugging_face_clients_options_are_taken(inference):
    found = inference.token_classification(
        SAMPLE, aggregation_strategy="simple", ignore_labels=["O", LOADED], stride=8
    )
    assert len(found) == 6
    assert LOADED not in {span.entity_group for span in found}


def test_the_hugging_face_client_shows_why_it_was_refused(inference):
    with pytest.raises(HfHubHTTPError, match="over the limit of 2,000,000 bytes"):
        inference.token_classification("x" * 5 * MAX_BODY_BYTES)


@pytest.mark.parametrize("texts", [[SAMPLE, "", " ", "a betrayal"], []])
def test_a_list_gets_one_result_per_text(client, texts):
    assert client.post("/", json={"inputs": texts}).json() == list(map(spans_in, texts))


def test_parameters_filter_the_spans(client):
    parameters = {"threshold": 0.85, "techniques": [LOADED, NAME, DOUBT]}
    found = client.post("/", json={"inputs": SAMPLE, "parameters": parameters}).json()
    assert [span["score"] for span in found] == [0.93, 0.88]


def test_every_level_and_either_voice_can_be_asked_for(client):
    def ask(**parameters):
        return client.post("/", json={"inputs": SAMPLE, "parameters": parameters}).json()

    assert ask(level="article", threshold=0.9) == rates_in(SAMPLE)
    assert ask(level="sentence") == sentences_in(SAMPLE)
    assert [found["score"] for found in ask(level="sentence", threshold=0.9)] == [0.93, 0.9]
    assert [span["score"] for span in ask(quoted=False)] == [0.88, 0.71, 0.45]
    assert len(ask(quoted=True)) == 6


def test_a_real_chain_answers_as_it_does_in_python(tiny_chain):
    texts = [document.text for document in tiny.documents(3)]
    with serving(create_app(tiny_chain)) as url, httpx2.Client(trust_env=False) as client:
        for level in LEVELS:
            body = {"inputs": texts, "parameters": {"level": level}}
            answers = client.post(url, json=body, timeout=60).json()
            assert any(answers)
            assert answers == tiny_chain(texts, level=level)


def test_a_link_is_not_fetched_and_a_warning_names_the_inputs(client, url, detector):
    texts = ["See bbc.co.uk/news for a betrayal", f"{url}/health", "Совет утвердил плату за мост."]
    warning = client.post("/", json={"inputs": texts}).headers["X-Warning"]
    assert "inputs[1]: This is a link" in warning
    assert "inputs[2]: This text does not look like English" in warning
    assert detector.batches == [texts]
    assert "X-Warning" not in client.post("/", json={"inputs": texts[0]}).headers


def test_a_bad_body_names_the_cause_and_never_reaches_the_model(client, detector):
    cases = [
        (b"", 400, "not valid UTF-8 JSON"),
        (b'{"inputs": "a",}', 400, "trailing comma at line 1"),
        (b'{"inputs": "caf\xe9"}', 400, "not valid UTF-8 JSON"),
        (b'{"inputs": "\\ud83d"}', 400, "not valid UTF-8 JSON"),
        (b"[" * 100_000, 400, "recursion limit"),
        ("a text", 422, 'an object with "inputs"'),
        ({"text": "a"}, 422, "inputs"),
        ({"inputs": None}, 422, "must be a string or a list"),
        ({"inputs": ["a", 3]}, 422, "not ['a', 3]"),
        ({"inputs": ["a"] * 1_001}, 422, "at most 1,000 strings"),
        ({"inputs": "a", "parameters": {"threshold": 2}}, 422, "parameters.threshold"),
        ({"inputs": "a", "parameters": {"treshold": 1}}, 422, "unknown key parameters.treshold"),
        ({"inputs": "a", "parameters": {"techniques": ["Lies"]}}, 422, "unknown technique 'Lies'"),
        ({"inputs": "a", "parameters": {"ignore_labels": ["doubt"]}}, 422, "technique 'doubt'"),
        ({"inputs": "a", "parameters": {"ignore_label": []}}, 422, "key parameters.ignore_label"),
        ({"inputs": "a", "parameters": {"language": "Elvish"}}, 422, "Elvish"),
        ({"inputs": "a", "parameters": {"level": "word"}}, 422, "parameters.level"),
        ({"inputs": "a", "options": {"threshold": 1}}, 422, "unknown key options.threshold"),
    ]
    for body, status, cause in cases:
        content = body if isinstance(body, bytes) else json.dumps(body)
        response = client.post("/", content=content, headers=JSON)
        assert response.status_code == status, cause
        assert cause in response.json()["error"]
    assert client.post("/?threshold=0.5", json={"inputs": "a"}).status_code == 422
    assert detector.batches == []


def test_an_oversized_body_is_refused_before_it_is_sent(url):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/", headers=JSON | {"Content-Length": str(MAX_BODY_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()


def test_the_limit_holds_for_a_body_of_unstated_length(client):
    body = b'{"inputs": "a"}'.ljust(MAX_BODY_BYTES)
    assert client.post("/", content=iter([body]), headers=JSON).status_code == 200
    assert client.post("/", content=iter([body, b" "]), headers=JSON).status_code == 413


def test_what_another_sites_page_could_send_is_refused(client):
    for path in ("/", "/page/text", "/page/file", "/page/report"):
        as_form = client.post(path, content="{}", headers={"Content-Type": "text/plain"})
        assert as_form.status_code == 415
    for path in ("/", "/health", "/openapi.json"):
        assert client.get(path, headers={"Host": "elsewhere.example"}).status_code == 403
        assert client.get(path, headers={"Host": "localhost:8000"}).status_code == 200


def test_openapi_describes_the_request_and_the_refusals(client):
    description = client.get("/openapi.json").json()
    post = description["paths"]["/"]["post"]
    assert post["requestBody"]["content"]["application/json"]["schema"]["required"] == ["inputs"]
    assert {"200", "400", "413", "503"} <= post["responses"].keys()
    assert {"Parameters", "Passage", "Rates"} <= description["components"]["schemas"].keys()
    assert "/health" in description["paths"]
    assert client.get("/docs").status_code == 404  # That page would load scripts from outside.
