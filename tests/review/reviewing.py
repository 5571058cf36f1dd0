"""Articles for the fake detector, and a client for the review server."""

import csv
import json
import re
from pathlib import Path

import httpx2

from tests.corpus.fake_detector import TECHNIQUES

LIAR, EVIL, DOUBT = (TECHNIQUES[word] for word in ("liar", "evil", "really"))
TEXT = "The 💩 mayor is a liar with an evil plan.\nIs it really so? Nobody knows."
PATIENCE_SECONDS = 60


def write_table(path, texts, **columns):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["text", *columns], *zip(texts, *columns.values(), strict=True)]
        )
    return str(path)


def data_in(response, name):
    return json.loads(re.search(f'id="data-{name}">(.*?)</script>', response.text, re.DOTALL)[1])


class Client:
    """Does what the page does."""

    def __init__(self, url):
        self.url = url
        self.http = httpx2.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False)
        self.about = data_in(self.http.get("/"), "review")

    def close(self):
        self.http.close()

    def post(self, path, **body):
        return self.http.post(path, json={"review": self.about["id"], **body})

    def rows(self, **options):
        return self.post("/list", **options).json()["rows"]

    def open(self, number=1):
        return self.post("/open", article=self.rows()[number - 1]["key"]).json()

    def change(self, article, spans, done=None):
        """`spans` has the fields that change. `model-N` stands for the Nth suggestion."""
        seen = article["spans"]
        names = {f"model-{number}": name for number, name in enumerate(seen)}
        spans = {names.get(key, key): fields for key, fields in spans.items()}
        edits = {k: {"before": seen.get(k), "after": seen.get(k, {}) | v} for k, v in spans.items()}
        return self.post("/change", article=article["key"], spans=edits, done=done)

    def finish(self, number):
        article = self.open(number)
        spans = {key: {"status": "kept"} for key in article["spans"]}
        return self.change(article, spans, done=True).raise_for_status().json()
