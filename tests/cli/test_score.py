import json

import pytest

from propaganda_detection.cli.main import main

GOLD = "1\tFear\t0\t10\n1\tName\t0\t10\n2\tName\t0\t4\n"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["score", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def score(run, tmp_path):
    def score(task, gold, predicted, *options):
        for name, content in (("gold.tsv", gold), ("predicted.tsv", predicted)):
            if content is not None:
                (tmp_path / name).write_bytes(content.encode())
        return run("--task", task, *options, tmp_path / "gold.tsv", tmp_path / "predicted.tsv")

    return score


@pytest.mark.parametrize(
    ("task", "predicted", "precision", "recall", "f1"),
    [
        ("si", "1\t0\t5\n", 1, 0.25, 0.4),
        ("si", "1\t0\t10\n3\t0\t4\n", 0.5, 0.5, 0.5),
        ("si", "", 0, 0, 0),
        ("tc", "2\tFear\t0\t4\n1\tName\t0\t10\n1\tFear\t0\t10\n", 2 / 3, 2 / 3, 2 / 3),
        ("flc", "1\tName\t0\t5\n2\tFear\t0\t4\n", 0.5, 1 / 6, 0.25),
    ],
)
def test_json_has_fractions(score, task, predicted, precision, recall, f1):
    status, output, errors = score(task, GOLD, predicted, "--json")
    found = json.loads(output)
    assert (status, errors) == (0, "")
    assert [found["precision"], found["recall"], found["f1"]] == pytest.approx(
        [precision, recall, f1]
    )


def test_the_table_is_in_percent_with_each_technique(score):
    _, output, _ = score("flc", GOLD, "1\tName\t0\t5\n2\tFear\t0\t4\n")
    assert output.splitlines() == [
        "Task  Precision  Recall     F1",
        "FLC       50.00   16.67  25.00",
        "",
        "Technique  Gold spans  FLC F1",
        "Fear                1    0.00",
        "Name                2   40.00",
    ]


@pytest.mark.parametrize(
    ("task", "gold", "predicted", "message"),
    [
        ("si", GOLD, None, "predicted.tsv: No such file"),
        ("si", "\n", GOLD, "gold.tsv has no spans"),
        ("si", GOLD, "1\t0\t4\n1\t9\t4\n", "predicted.tsv, line 2: '9' to '4'"),
        ("flc", GOLD, "1\t0\t4\n", "predicted.tsv, line 1: expected id, technique"),
        (
            "flc",
            "1\tName_Calling\t0\t4",
            "1\tname calling\t0\t4",
            "'name calling', but has 'Name_C",
        ),
        ("tc", GOLD, "1\tFear\t0\t10\n2\tName\t0\t4\n", "has 2 gold and 1 predicted rows"),
    ],
)
def test_bad_input_gets_one_line(score, task, gold, predicted, message):
    status, output, errors = score(task, gold, predicted)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_the_official_si_figures(run, real_data):
    cases = real_data / "scorer-cases"
    files = cases / "si-train-subset-gold.labels", cases / "si-train-subset-submission.tsv"
    found = json.loads(run("--task", "si", "--json", *files)[1])
    rounded = {name: round(value, 6) for name, value in found.items()}
    assert rounded == {"precision": 0.923598, "recall": 0.921561, "f1": 0.922578}


def test_the_official_tc_figures(run, real_data):
    gold = real_data / "ptc/dev-task-flc-tc.labels"
    submission = real_data / "scorer-cases/tc-dev-submission.tsv"
    found = json.loads(run("--task", "tc", "--json", gold, submission)[1])
    official = {"Loaded_Language": 0.80543, "Repetition": 0.681481, "Appeal_to_Authority": 0.285714}
    assert round(found["f1"], 6) == 0.683913
    assert {name: round(found["techniques"][name]["f1"], 6) for name in official} == official


def test_files_that_share_no_article_get_a_warning(score):
    status, _, err = score("si", GOLD, "article1\t0\t10\n")
    assert status == 0
    assert "share no article id; compare 1 with article1" in err


def test_a_technique_that_the_gold_lacks_is_named_and_counts_as_wrong(score):
    status, out, err = score("flc", GOLD, "1\tDoubt\t0\t10\n2\tName\t0\t4\n", "--json")
    assert (status, json.loads(out)["precision"]) == (0, 0.5)
    assert "the gold file lacks 'Doubt'" in err
