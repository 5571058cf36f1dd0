"""The memory benchmark runs. Its figures are not judged here."""

import re

from benchmarks import corpus_memory
from tests.corpus.command import FAKE_COMMAND


def test_the_benchmark_reports_each_size(capfd):
    corpus_memory.main(["--articles", "2", "5", "--words", "10"], command=FAKE_COMMAND)
    out, err = capfd.readouterr()
    assert re.findall(r"\| (\d+) \| (\d+) \| [\d,]+ \|", out) == [("2", "20"), ("5", "50")]
    assert "5 articles" in err
