"""Runs that are cut short, and outputs that must not be lost."""

import errno
import json
import os
import resource
import signal
from pathlib import Path

import pytest

from propaganda_detection import __version__
from propaganda_detection.pipelines.corpus import analysis
from propaganda_detection.pipelines.corpus.workspace import Workspace
from tests.corpus.command import files, in_process_of_its_own, read_lines, write_csv
from tests.corpus.fake_detector import FakeDetector, spans_of

TEXTS = [f"liar {number}" for number in range(1200)]
RUN = "in.csv --output out.jsonl"
FINISHED = ["in.csv", "out.jsonl", "out.jsonl.run.json"]
JOURNAL = Path("out.jsonl.partial/results.jsonl")


@pytest.fixture(autouse=True)
def _input(detect):
    write_csv("in.csv", [("id", "text"), *enumerate(TEXTS)])


def interrupt(detect, line=RUN, **traits):
    def press_control_c(text):
        if text == TEXTS[600]:
            raise KeyboardInterrupt

    detect.detector = FakeDetector(before=press_control_c)
    vars(detect.detector).update(traits)
    detect(line, status=130)
    detect.detector.before, detect.detector.texts = lambda text: None, []


def assert_every_article_once():
    rows = [(row["id"], row["spans"]) for row in read_lines("out.jsonl")]
    assert rows == [(str(number), spans_of(text)) for number, text in enumerate(TEXTS)]
    assert files() == FINISHED


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -signal.SIGKILL)])
def test_a_run_resumes_after_a_signal(detect, name, status):
    process = in_process_of_its_own(RUN, FAKE_SIGNAL=name, FAKE_SIGNAL_AT=TEXTS[600])
    assert (process.returncode, files()) == (status, ["in.csv", "out.jsonl.partial"])
    if name == "SIGINT":
        assert "512 articles saved; repeat the command with --resume" in process.stderr
    assert "resuming after 512 of 1,200 articles" in detect(f"{RUN} --resume").err
    assert detect.detector.texts == TEXTS[512:]
    assert_every_article_once()


def test_a_run_names_its_back_end_and_resumes_on_no_other(detect):
    detect.detector.backend = "onnx-int8"
    assert "running on onnx-int8" in detect("in.csv --output other.jsonl").err
    interrupt(detect)
    detect.detector.backend = "onnx-int8"
    assert "the back end torch-float32, not onnx-int8" in detect.refusal(f"{RUN} --resume")
    assert detect.dtype == "float32"


def test_a_resumed_run_keeps_to_its_quantization(detect):
    interrupt(detect, backend="onnx-int8", quantization="full")
    detect.detector.quantization = "paired"
    assert "full int8 quantization, not paired" in detect.refusal(f"{RUN} --resume")
    assert (detect.quantization, detect.dtype) == ("full", None)
    detect.detector.quantization = "full"
    detect(f"{RUN} --resume")
    provenance = json.loads(Path("out.jsonl.run.json").read_text())["provenance"]
    recorded = [provenance[key] for key in ("quantization", "model_name", "package_version")]
    assert recorded == ["full", "base", __version__]


def test_another_version_does_not_resume_a_run(detect, monkeypatch):
    interrupt(detect)
    monkeypatch.setattr(analysis, "__version__", "99")
    assert f"version {__version__} of" in detect.refusal(f"{RUN} --resume")


def test_a_corrected_kept_column_is_never_left_stale(detect):
    def write(outlet):
        write_csv("in.csv", [("outlet", "text"), *((outlet, text) for text in TEXTS)])

    line = f"{RUN} --keep outlet --resume"
    write("Psot")
    interrupt(detect, line)
    write("Post")
    detect(line)
    assert {row["outlet"] for row in read_lines("out.jsonl")} == {"Post"}
    write("Herald")
    assert "kept columns or titles have changed" in detect.refusal(line)


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.csv", "out.html"])
def test_a_private_output_stays_private(detect, name):
    Path("a.txt").write_text("liar")
    Path(name).touch(0o600)
    modes = []
    detect.detector.before = lambda _: modes.append(Path(f"{name}.partial").stat().st_mode & 0o777)
    detect(f"a.txt --output {name} --overwrite")
    assert (modes, Path(name).stat().st_mode & 0o777) == ([0o700], 0o600)


def test_a_run_resumes_after_a_write_fails_in_mid_line(detect):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    process = in_process_of_its_own(RUN, before=fill_disk)
    assert process.returncode == 1
    assert "saved; repeat the command with --resume" in process.stderr
    assert "Traceback" not in process.stderr
    assert not JOURNAL.read_bytes().endswith(b"\n")
    detect(f"{RUN} --resume")
    assert 0 < len(detect.detector.texts) < 1200 - 512
    assert_every_article_once()


@pytest.mark.parametrize("failing", range(6))
def test_a_run_resumes_whichever_write_finds_the_disk_full(detect, monkeypatch, failing):
    calls = iter(range(100))  # The run's record, three batches, the output and its record.

    def fsync(descriptor):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left on device" in detect(RUN, status=1).err
    detect(f"{RUN} --resume")
    assert detect.detector.texts == TEXTS
    assert_every_article_once()


@pytest.mark.parametrize("tail", [b'{"id": "512", "sp', b"\0" * 50 + b"\n", b"{}\n"])
def test_what_a_crash_leaves_behind_is_dropped(detect, tail):
    interrupt(detect)
    JOURNAL.write_bytes(JOURNAL.read_bytes() + tail)
    JOURNAL.with_name("scratch.123.partial").write_text("half a report")
    detect(f"{RUN} --resume")
    assert_every_article_once()


@pytest.mark.parametrize(
    "output", ["out.parquet --level sentence", "out.csv", "out.html", "out.json --format doccano"]
)
def test_a_resumed_output_equals_an_uninterrupted_one(detect, output):
    interrupt(detect, f"in.csv --output {output}")
    detect(f"in.csv --output {output} --resume")
    detect(f"in.csv --output whole-{output}")
    name = output.split()[0]
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes()


def test_another_run_is_refused_and_the_saved_one_stays(detect):
    interrupt(detect)
    write_csv("other.csv", [("id", "text"), *enumerate([*TEXTS[:-1], "changed"])])
    assert "other articles" in detect.refusal("other.csv --output out.jsonl --resume")
    assert "--threshold 0.0" in detect.refusal(f"{RUN} --resume --threshold 0.5")
    assert "the techniques" in detect.refusal(f"{RUN} --resume --technique Doubt")
    assert "--voice all" in detect.refusal(f"{RUN} --resume --voice own")
    assert "no --language" in detect.refusal(f"{RUN} --resume --language de")
    assert "holds an unfinished run" in detect.refusal(RUN)
    detect.detector = FakeDetector("other")
    assert "another model" in detect.refusal(f"{RUN} --resume")
    assert len(read_lines(JOURNAL)) == 512


def test_overwrite_starts_again(detect):
    interrupt(detect)
    detect(f"{RUN} --overwrite")
    assert detect.detector.texts == TEXTS
    assert_every_article_once()


def test_resume_starts_a_new_run_and_leaves_a_finished_one_alone(detect):
    detect(f"{RUN} --resume")
    assert "already finished out.jsonl: 1,200 articles" in detect(f"{RUN} --resume").err
    assert detect.detector.texts == TEXTS
    assert_every_article_once()


@pytest.mark.parametrize("option", ["", "--resume"])
def test_an_existing_output_is_not_replaced_unasked(detect, option):
    Path("out.jsonl").write_text("mine")
    assert "already exists" in detect.refusal(f"{RUN} {option}")
    assert (Path("out.jsonl").read_text(), detect.loads, files()) == ("mine", 0, FINISHED[:2])


def test_an_old_output_lasts_until_the_new_one_is_whole(detect):
    Path("out.jsonl").write_text("mine")
    interrupt(detect, f"{RUN} --overwrite")
    assert Path("out.jsonl").read_text() == "mine"
    detect(f"{RUN} --resume")
    assert_every_article_once()


def test_an_output_that_appears_during_the_run_stays(detect):
    detect.detector = FakeDetector(
        before=lambda text: text == TEXTS[0] and Path("out.jsonl").touch()
    )
    assert "appeared during the run" in detect(RUN, status=1).err
    assert Path("out.jsonl").read_text() == ""
    detect(f"{RUN} --resume --overwrite")
    assert detect.detector.texts == TEXTS
    assert_every_article_once()


def test_two_commands_cannot_write_one_output(detect):
    with Workspace(Path("out.jsonl")):
        process = in_process_of_its_own(RUN)
    assert (process.returncode, process.stderr) == (
        1,
        "propaganda: another command is writing out.jsonl\n",
    )


def test_a_model_that_fails_on_everything_stops_the_run(detect):
    detect.detector = FakeDetector(before=lambda text: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        detect(RUN)
    assert JOURNAL.read_bytes() == b""


def test_a_damaged_record_is_named(detect):
    interrupt(detect)
    JOURNAL.with_name("run.json").write_text(json.dumps({"format_version": 1}))
    assert "run.json is damaged" in detect.refusal(f"{RUN} --resume")
