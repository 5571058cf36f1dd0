import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from propaganda_detection.server import batching
from tests.report.fakes import spans_in


@pytest.fixture
def queue(client, detector, wait_until):
    """Holds the model on one request. `queue(text)` puts another behind it."""
    detector.gate.clear()
    with ThreadPoolExecutor(32) as pool:
        pool.submit(client.post, "/", json={"inputs": "first"})
        wait_until(lambda: detector.batches)

        def add(text, **parameters):
            before = waiting(client)
            answer = pool.submit(client.post, "/", json={"inputs": text, "parameters": parameters})
            wait_until(lambda: waiting(client) > before)
            return answer

        yield add
        detector.gate.set()


def send(url, text):
    """Asks, and does not wait for the answer."""
    connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
    body = json.dumps({"inputs": text})
    connection.request("POST", "/", body, {"Content-Type": "application/json"})
    return connection


def waiting(client):
    return client.get("/health").json()["waiting"]


def test_health_answers_while_the_model_works(client, queue):
    queue("second")
    assert client.get("/health").json() == {"status": "ok", "waiting": 1}


def test_twenty_clients_share_a_batch_and_each_gets_its_own_spans(detector, queue):
    texts = [f"{'x' * number} betrayal" for number in range(20)]
    answers = list(map(queue, texts))
    detector.gate.set()
    assert [answer.result().json() for answer in answers] == list(map(spans_in, texts))
    assert detector.batches == [["first"], texts]


def test_a_short_request_does_not_wait_for_a_later_long_one(detector, queue):
    texts = ["short", "long " * 20_000]
    answers = list(map(queue, texts))
    detector.gate.set()
    assert [answer.result().status_code for answer in answers] == [200, 200]
    assert detector.batches[1:] == [[text] for text in texts]


@pytest.mark.parametrize(("limit", "value"), [("REQUESTS", 1), ("CHARACTERS", 10)])
def test_a_full_queue_refuses_and_then_recovers(client, detector, queue, monkeypatch, limit, value):
    monkeypatch.setattr(batching, f"MAX_WAITING_{limit}", value)
    answer = queue("second")
    refusal = client.post("/", json={"inputs": "third"})
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "5")
    detector.gate.set()
    assert answer.result().status_code == 200
    assert client.post("/", json={"inputs": "third"}).status_code == 200


def test_a_text_that_fails_costs_no_one_else_their_answer(detector, queue):
    answers = list(map(queue, ["crash", "a betrayal", "unreadable"]))
    detector.gate.set()
    crashed, fine, refused = (answer.result() for answer in answers)
    assert fine.json() == spans_in("a betrayal")
    assert (refused.status_code, refused.json()) == (422, {"error": "input 0 is unreadable"})
    assert crashed.status_code == 500
    assert "private" not in crashed.text


def test_a_client_that_leaves_gives_up_its_place(url, client, detector, queue, wait_until):
    connection = send(url, "abandoned")
    wait_until(lambda: waiting(client) == 1)
    connection.close()
    wait_until(lambda: waiting(client) == 0)
    answer = queue("wanted")
    detector.gate.set()
    answer.result()
    assert detector.batches == [["first"], ["wanted"]]


def test_short_requests_pass_a_long_one_which_loses_no_work(url, client, detector, wait_until):
    text = "endless betrayal" + " " * 20_000
    with closing(send(url, text)) as long:
        wait_until(lambda: detector.batches)
        assert client.post("/", json={"inputs": "crash"}).status_code == 500
        assert client.post("/", json={"inputs": "betrayal"}).json() == spans_in("betrayal")
        detector.finish.set()
        assert json.load(long.getresponse()) == spans_in(text)
    assert detector.batches.count([text]) == 1


def test_abandoned_work_stops_and_its_batch_is_still_answered(
    url, client, detector, queue, wait_until
):
    with closing(send(url, "endless and abandoned")):
        wait_until(lambda: waiting(client) == 1)
        answer = queue("betrayal")
        detector.gate.set()
        wait_until(lambda: len(detector.batches) == 2)
    assert answer.result().json() == spans_in("betrayal")
    assert detector.stopped == [["endless and abandoned", "betrayal"]]


def test_each_language_gets_a_batch_of_its_own(detector, queue):
    answers = [queue("a", language="de"), queue("b"), queue("c", language="German")]
    detector.gate.set()
    assert [answer.result().status_code for answer in answers] == [200] * 3
    assert detector.batches[1:] == [["a", "c"], ["b"]]
    assert detector.languages[1:] == ["german", None]
