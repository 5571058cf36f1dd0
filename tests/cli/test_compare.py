import json
import random
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from propaganda_detection.cli.main import main
from propaganda_detection.pipelines.comparison.run import compare
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import review_file
from propaganda_detection.processing.formats.annotations.review_sample import Drawn, Sample, Stratum
from tests.corpus.command import Command, read_csv, read_lines, write_csv

ROOT = Path(__file__).parents[2]
SCORES = {"Doubt": {"f1": 0.01, "support": 9}, "Loaded_Language": {"f1": 0.4, "support": 9}}


def make_news():
    """100 words each. The model gives "evil" 0.6 and a reader 1, so it finds 60% of the truth."""
    draw, rows = random.Random(0), []
    for number in range(180):
        outlet = "Herald" if number % 3 else "Post"
        evils = draw.randint(0, 4 if outlet == "Herald" else 8)
        words = [f"Item{number}", *["evil"] * evils, "“really”", "said", "so.\r\n"]
        text = " ".join(words + [f"w{number}x{n}" for n in range(100 - len(words))])
        date = f"{draw.randint(1, 28)}/{draw.randint(1, 3)}/2024"
        topic = draw.choice(["war", "sport"])
        rows.append(
            {"id": f"n{number}", "outlet": outlet, "topic": topic, "date": date, "text": text}
        )
    return rows


NEWS = make_news()
POST = [row for row in NEWS if row["outlet"] == "Post"]


def true_rate(rows):
    return 10 * sum(row["text"].count("evil") for row in rows) / len(rows)


def save_news(rows=NEWS, name="news.csv"):
    write_csv(name, [list(rows[0]), *(row.values() for row in rows)])


def save_lines(name, records):
    Path(name).write_text("".join(f"{json.dumps(record)}\n" for record in records))


def evils(text):
    return [match.span() for match in re.finditer("evil", text)]


def save_labels(rows, label="Loaded_Language", edit=str):
    texts = {row["id"]: edit(row["text"]) for row in rows}
    spans = {
        i: [{"start": s, "end": e, "label": label} for s, e in evils(t)] for i, t in texts.items()
    }
    save_lines("labels.jsonl", [{"id": i, "text": t, "spans": spans[i]} for i, t in texts.items()])


def save_review(rows=NEWS, size=30, group_by=("outlet",), *, skipped=(), is_drawn=True):
    groups, lines, strata = defaultdict(list), [], []
    for row in rows:
        groups[tuple(row[name] for name in group_by)].append(row)
    for values, members in groups.items():
        drawn = [review_file.ReviewedArticle(row["id"], row["text"]) for row in members[:size]]
        strata.append(Stratum(values, len(members), tuple(Drawn(a.id, a.digest) for a in drawn)))
        for article in drawn:
            spans = {
                f"added-{start}": review_file.ReviewedSpan(start, end, "Loaded_Language", "kept")
                for start, end in evils(article.text)
            }
            done = article.id not in skipped
            lines += [article.record(), review_file.change_record(article.key, spans, done)]
    sample = [Sample(0, size, group_by, tuple(strata)).record()] * is_drawn
    save_lines("review.jsonl", [review_file.header(), *sample, *lines])


@pytest.fixture
def detect(tmp_path, monkeypatch, capsys):
    command = Command(tmp_path, monkeypatch, capsys)
    command.detector.evaluation = {"techniques": {"flc": SCORES}}
    save_news()
    return command


@pytest.fixture
def run(detect, capsys):
    """`propaganda compare` on a finished run. Gives what it printed, in single spaces."""
    detect("news.csv --output run.jsonl --keep outlet --keep topic --keep date")

    def run(line="", status=0, results="run.jsonl"):
        actual = main(["compare", results, *shlex.split(line)])
        out, err = capsys.readouterr()
        assert (actual, out if status else err) == (status, ""), err
        return " ".join((out + err).split())

    return run


def find(rows, **wanted):
    wanted = {"period": "(all)", "voice": "own", "technique": "(all)"} | wanted
    (row,) = (row for row in rows if wanted.items() <= row.items())
    return row


def test_the_table_and_the_csv_hold_the_models_rates_by_voice(run):
    printed = run("--group-by Outlet --reference Herald --period month --output rates.csv")
    rows = read_csv("rates.csv")
    assert len(rows) == (3 * 4 + 2 * 3) * 4  # Groups by technique, then by month, in each voice.
    post, herald = find(rows, Outlet="Post"), find(rows, Outlet="Herald")
    assert float(post["rate"]) == pytest.approx(0.6 * true_rate(POST), abs=1e-4)
    assert float(post["ratio"]) == pytest.approx(float(post["rate"]) / float(herald["rate"]), 1e-4)
    assert (post["estimate"], post["reference"], post["model"]) == ("model", "Herald", "base")
    assert find(rows, Outlet="Post", voice="quoted")["rate"] == "3.0000"
    assert sum(int(find(rows, Outlet="Post", period=f"2024-0{m}")["articles"]) for m in "123") == 60
    assert {row["technique"] for row in rows if row["hard_to_find"] == "True"} == {"Doubt"}
    figures = (float(post[name]) for name in ("rate", "low", "high"))
    assert "Post 60 {:.2f} ({:.2f}-{:.2f})".format(*figures) in printed
    assert "These are the model's rates, not corrected" in printed


@pytest.mark.parametrize("page", ["rates.html", "report.html"])
def test_the_pages_show_the_figures_of_the_csv(run, detect, page):
    run("--group-by outlet --output rates.csv --output rates.html")
    detect("news.csv --spans run.jsonl --threshold 0.8 --group-by outlet --output report.html")
    data = re.search(r'id="data-figures">(.*?)</script>', Path(page).read_text("utf-8"), re.S)[1]
    shown = {
        (group["name"], table["technique"] or "(all)", voice, name): group[voice][name]
        for table in json.loads(data)["tables"]
        for group in (table["total"], *table["groups"])
        for voice in ("own", "quoted", "reported", "both")
        for name in ("rate", "low", "high")
    }
    written = {
        (row["outlet"], row["technique"], row["voice"], name): float(row[name])
        for row in read_csv("rates.csv")
        for name in ("rate", "low", "high")
    }
    assert shown == pytest.approx(written, abs=1e-4)


def test_a_weak_technique_is_marked_in_the_terminal(run):
    assert re.search("Loaded_Language 180 .* Doubt† .* can hardly find", run())
    assert re.search("^Doubt†: .* can hardly find", run("--group-by outlet --technique Doubt"))
    assert "†" not in run("--group-by outlet")
    Path("run.jsonl.run.json").unlink()
    assert ".run.json is missing, so techniques that the model can hardly find are not" in run()


def test_filters_parquet_and_joined_columns_change_no_rate(run, detect):
    detect("news.csv --output bare.parquet --threshold 0.8 --technique Doubt")
    line = "--group-by outlet --group-by topic --reference 'Post / war' --period month"
    assert "give that as --input" in run(line, 1, "bare.parquet")
    assert run(f"{line} --input news.csv", 0, "bare.parquet") == run(line)
    assert "Herald / sport / 2024-03" in run(line)


def test_what_is_left_out_or_doubtful_is_counted(run, detect):
    texts = ["evil here", "evil here", " ", None, "это не английский"]
    save_lines("odd.jsonl", [{"text": text} for text in texts])
    detect("odd.jsonl --output odd-run.jsonl", 3)
    printed = run(results="odd-run.jsonl")
    for part in ("All techniques 3 ", "1 article with no words", "1 article that could not be"):
        assert part in printed
    assert "copies of another text: 1 article" in printed and "1 article not in English" in printed


def test_names_stay_text_in_the_csv_and_the_terminal(run, detect):
    save_lines("odd.jsonl", [{"text": "evil", "rate": name} for name in ("=1+1", "a\x1b[2J\nb")])
    detect("odd.jsonl --output odd-run.jsonl --keep rate")
    assert "a\ufffd[2J b 1 " in run(
        "--group-by rate --reference =1+1 --output r.csv", 0, "odd-run.jsonl"
    )
    row = find(read_csv("r.csv"), input_rate="'=1+1")
    assert (row["rate"], row["reference"], row["low"]) == ("600.0000", "'=1+1", "")


def test_no_group_passes_for_the_whole_corpus(run, detect):
    save_news([row | {"outlet": row["outlet"].replace("Post", "(all)")} for row in NEWS], "all.csv")
    run("--input all.csv --group-by outlet --reference (all) --output r.csv")
    assert find(read_csv("r.csv"), outlet="(all)")["articles"] == "180"
    assert find(read_csv("r.csv"), outlet='"(all)"')["ratio"] == "1.0000"


def test_a_run_of_the_last_release_says_what_to_run_again(run):
    fields = ("id", "outlet", "spans", "text_sha256")
    old = [{k: row[k] for k in fields} | {"format_version": 1} for row in read_lines("run.jsonl")]
    save_lines("old.jsonl", old)
    assert "stored no rates; run `propaganda detect` on its input again" in run("", 1, "old.jsonl")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--output rates.csv --output rates.xlsx", "--output takes .csv, .svg, .pdf"),
        ("--output rates.svg --chart time", "needs --period"),
        ("--before-after 3/4/2024", "does not name one day"),
        ("--before-after 2025-01-01", "they date from 2024-01-01 to 2024-03-27"),
        ("--output r.csv --phrase-table r.csv", "cannot be both"),
        ("--group-by speaker", "names no speaker"),
        ("--output no/rates.csv", "there is no folder no"),
        ("--output news.csv", "give --overwrite"),
        ("--output news.csv --input news.csv --overwrite", "news.csv is an input"),
        ("--output rates.csv --technique Lies", "unknown technique 'Lies'"),
        ("--group-by paper", "no column 'paper'; it has 'title', 'outlet', 'topic', 'date'"),
        ("--period year --adjust-for topic", "no two years share a value of topic"),
        ("--sampled-by outlet", "needs --reviewed"),
        ("--reviewed gone.jsonl", "gone.jsonl"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(run, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(line, 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_reviewed_sample_corrects_the_rates_whatever_it_was_drawn_by(run):
    save_review()
    post = compare("run.jsonl", group_by="outlet", reviewed="review.jsonl").select()[1]
    assert (post.reviewed, post.rate) == (30, pytest.approx(true_rate(POST), rel=0.02))
    assert post.model_high < post.low
    for line in ("", "--group-by topic"):
        assert "prediction-powered" in run(
            f"{line} --reviewed review.jsonl --output r.csv --overwrite"
        )
        total = next(iter(read_csv("r.csv")))
        assert (total["estimate"], total["reviewed"]) == ("prediction-powered", "60")
        assert float(total["rate"]) == pytest.approx(true_rate(NEWS), rel=0.02)


def test_articles_finished_after_a_skipped_one_are_not_random(run):
    save_review(skipped=[POST[12]["id"]])
    printed = run("--group-by outlet --reviewed review.jsonl")
    assert re.search(r"Post 60 12 - - - [\d.]+ sample too small: 12 reviewed, 20 needed", printed)
    assert "Left out as not random: 17 finished articles" in printed


def test_a_review_that_drew_no_sample_serves_only_if_it_is_whole(run):
    save_review(is_drawn=False)
    assert "were not drawn at random" in run("--reviewed review.jsonl", 1)
    save_review(size=180, is_drawn=False)
    assert compare("run.jsonl", reviewed="review.jsonl").total().rate == pytest.approx(
        true_rate(NEWS)
    )


@pytest.mark.parametrize("is_drawn", [False, True])
def test_a_reviewed_article_stands_for_its_repeated_rows(run, detect, is_drawn):
    save_news([NEWS[1], *NEWS[:5]], "twice.csv")
    detect("twice.csv --output twice.jsonl")
    save_review(NEWS[:5], group_by=(), is_drawn=is_drawn)
    lines = read_lines("review.jsonl")
    for stratum in lines[1].get("strata", ()):
        stratum["population"] = 6
    save_lines("review.jsonl", lines)
    total = compare("twice.jsonl", reviewed="review.jsonl").total()
    assert (total.reviewed, total.rate) == (6, pytest.approx(true_rate([NEWS[1], *NEWS[:5]])))


def test_a_shared_story_counts_for_the_outlet_that_it_was_drawn_for(run, detect):
    rows = [*NEWS, POST[0] | {"outlet": "Herald"}]
    save_news(rows[::-1], "shared.csv")
    detect("shared.csv --output shared.jsonl --keep outlet")
    save_review(rows, size=20)
    rates = compare("shared.jsonl", group_by="outlet", reviewed="review.jsonl")
    assert [row.reviewed for row in rates.select()] == [20, 20]


def test_a_sample_of_the_flagged_articles_is_refused(run):
    save_review([row for row in NEWS if "evil" in row["text"]])
    assert re.search(
        r"drawn from \d+ articles of .*, but the run has", run("--reviewed review.jsonl", 1)
    )
    save_labels([row for row in NEWS if row["text"].count("evil") > 3][:30])
    assert "not a random sample: the model flags more" in run("--reviewed labels.jsonl", 1)


def test_a_sample_serves_a_part_of_its_run(run):
    save_review()
    save_news(POST, "post.csv")
    findings = compare("run.jsonl", input="post.csv", reviewed="review.jsonl")
    assert findings.total().rate == pytest.approx(true_rate(POST), rel=0.02)
    assert "Left out as not in the run: 30 reviewed articles, such as 'n1'." in findings.notes


def test_another_tools_sample_may_be_stratified_respelt_and_resaved(run):
    herald = [row for row in NEWS if row not in POST]
    save_labels(POST[:55] + herald[:25], "loaded language", lambda t: t.replace("\r\n", "\n"))
    assert "give the run's input as --input" in run("--reviewed labels.jsonl", 1)
    findings = compare("run.jsonl", reviewed="labels.jsonl", sampled_by="outlet", input="news.csv")
    assert findings.total("own", "Loaded_Language").rate == pytest.approx(true_rate(NEWS), rel=0.03)
    assert "labels.jsonl is taken to be drawn at random within each outlet." in findings.notes


def test_texts_that_a_tool_altered_are_not_just_left_out(run):
    save_labels(NEWS[:40], edit=lambda text: text.replace("evil evil evil", "evil, evil and evil"))
    for line in ("--reviewed labels.jsonl", "--reviewed labels.jsonl --input news.csv"):
        assert re.search(r"has \d+ articles whose text is not in the run", run(line, 1))


def test_an_id_that_a_tool_gave_matches_no_other_text(run):
    save_labels([row | {"id": f"n{3 * number}"} for number, row in enumerate(NEWS[:60])])
    save_news(POST, "post.csv")
    assert compare("run.jsonl", input="post.csv", reviewed="labels.jsonl").total().reviewed == 20


def test_labels_of_another_scheme_correct_only_the_total(run):
    save_labels(NEWS[:40], "propaganda")
    findings = compare("run.jsonl", reviewed="labels.jsonl")
    assert {row.technique for row in findings} == {None}
    assert findings.total().rate == pytest.approx(true_rate(NEWS), rel=0.04)


def test_what_nobody_reviewed_corrects_nothing(run, detect):
    detect("news.csv --spans run.jsonl --output tasks.json --format label-studio")
    assert "180 articles that nobody has fully reviewed" in run("--reviewed tasks.json", 1)
    rows = [{"text": r["text"], "label": [[*e, "Doubt"] for e in evils(r["text"])]} for r in NEWS]
    save_lines("doccano.jsonl", rows[:40])
    assert "may be clean or unread" in run("--reviewed doccano.jsonl", 1)
    save_review([row | {"text": f"Another {row['text']}"} for row in NEWS])
    with pytest.raises(InputError, match="has the text of one in the run"):
        compare("run.jsonl", reviewed="review.jsonl")


def test_techniques_are_written_by_period_only_when_asked(run):
    def written(line):
        printed = run(f"--period quarter --output r.csv --overwrite {line}")
        assert "2024-Q1 180 " in printed
        return {row["technique"] for row in read_csv("r.csv") if row["period"] != "(all)"}

    assert written("") == {"(all)"}
    assert written("--technique Doubt") == {"(all)", "Doubt"}
    assert len(written("--techniques-over-time")) == 4


def test_change_is_printed_and_written(run):
    printed = run("--group-by outlet --period month --before-after 2024-02-01 --output r.csv")
    rows = read_csv("r.csv")
    post, before, after = (
        find(rows, outlet="Post", period=p)
        for p in ("(all)", "before 2024-02-01", "from 2024-02-01")
    )
    january = [row for row in POST if row["date"].endswith("/1/2024")]
    assert float(before["rate"]) == pytest.approx(0.6 * true_rate(january), abs=1e-4)
    change = float(post["change"])
    assert change == pytest.approx(float(after["rate"]) / float(before["rate"]), abs=1e-3)
    assert f"Post {float(post['trend']) - 1:+.1%} (" in printed and f" {change:.2f} (" in printed


@pytest.mark.parametrize("output", ["wire.jsonl", "wire.parquet"])
def test_reprints_under_other_bylines_are_found_without_their_texts(run, detect, output):
    stories = {"A": "evil evil evil evil", "B": "evil"}
    filler = {name: " ".join(f"{name}{n}" for n in range(90)) for name in stories}
    rows = [
        {"outlet": name, "text": f"By Writer {n}, for Paper {n}. {words} {filler[name]}"}
        for name, words in stories.items()
        for n in range(10)
    ]
    save_news(rows, "wire.csv")
    detect(f"wire.csv --output {output} --keep outlet")
    printed = run("--group-by outlet --reference B --output r.html", results=output)
    assert re.search(
        r"Articles Distinct .* A 10 1 [\d.]+ [\d.]+ .* one text, so no interval", printed
    )
    detect(f"wire.csv --spans {output} --group-by outlet --output report.html")
    for shown in (printed, *(Path(name).read_text("utf-8") for name in ("r.html", "report.html"))):
        assert "18 articles, which leaves 2 distinct texts" in shown


def test_reported_speech_is_the_speakers_and_not_the_outlets(run, detect):
    texts = ["An evil plan. Jo says you liar.", "Rain fell. Jo says the liar lost again.", "Calm."]
    save_lines("told.jsonl", [{"text": text, "speaker": "Kim"} for text in texts])
    detect("told.jsonl --output told.parquet")
    rates = compare("told.parquet")
    assert [rates.total(voice).rate for voice in rates.voices] == pytest.approx(
        [37.5, 0, 112.5, 150]
    )
    printed = run("--group-by Speaker --phrases", results="told.parquet")
    assert "Jo 2 300.00 (" in printed and "Jo: liar (2)" in printed and "evil" not in printed
    assert "Left out: 1 article with no named speaker" in printed
    assert "Kim 3 37.50" in run("--group-by speaker --input told.jsonl", results="told.parquet")


def test_an_earlier_run_says_that_its_own_voice_includes_reported_speech(run):
    old = str(ROOT / "tests/released/runs-2/run.jsonl")
    printed = run(results=old)
    assert "own voice includes reported speech" in printed and "Reported" not in printed
    assert "run `propaganda detect` again" in run("--group-by speaker", 1, old)


def test_phrases_are_counted_by_article_and_set_a_group_apart(run, detect):
    rows = [row | {"text": f"{row['text']} liar liar"} if row in POST[:15] else row for row in NEWS]
    save_news(rows, "liars.csv")
    detect("liars.csv --output liars.jsonl --keep outlet")
    printed = run("--group-by outlet --phrase-table p.csv", results="liars.jsonl")
    evil = sum("evil" in row["text"] for row in POST)
    assert f"Post: evil ({evil}); liar (15)" in printed and "really" not in printed
    assert "apart, with counts of articles: Post: liar (15; 0 elsewhere) These" in printed
    listed = {(r["outlet"], r["kind"], r["technique"], r["articles"]) for r in read_csv("p.csv")}
    assert ("Post", "commonest", "Name_Calling,Labeling", "15") in listed


def test_quotation_marks_do_not_make_another_phrase(run, detect):
    detect("news.csv --output marks.jsonl")
    records = [record for record in read_lines("marks.jsonl") if record["spans"]][:2]
    for record, word in zip(records, ["an “evil” plan", "an evil plan"], strict=True):
        record["spans"] = [record["spans"][0] | {"word": word, "voice": "own"}]
    save_lines("two.jsonl", records)
    assert "an evil plan (2)" in run("--phrases", results="two.jsonl")


@pytest.mark.parametrize("name", ["sides.csv", "sides.jsonl"])
def test_a_table_of_ids_adds_columns_to_those_that_were_kept(run, name):
    rows = [{"Key": row["id"], "side": row["outlet"].upper()} for row in NEWS[:0:-1]]
    rows.append({"Key": "other", "side": "POST"})
    save_news(rows, name) if name.endswith("csv") else save_lines(name, rows)
    line = f"--input {name} --group-by side --period month"
    assert "give its ids with --id-column" in run(line, 1)
    printed = run(f"{line} --id-column key")
    assert f"POST 59 {0.6 * true_rate(POST[1:]):.2f} (" in printed and "POST / 2024-01" in printed
    assert "1 article whose id --input lacks, such as 'n0'" in printed
    assert "The run lacks 1 id of --input, such as 'other'" in printed


@pytest.mark.parametrize(
    ("ids", "message"), [(["n1", "n1"], "the id 'n1' twice"), ([1, 2], "no id of --input")]
)
def test_ids_that_cannot_be_joined_are_refused(run, ids, message):
    save_lines("ids.jsonl", [{"id": id_, "side": n} for n, id_ in enumerate(ids)])
    assert message in run("--input ids.jsonl --group-by side", 1)


def test_several_reviewers_are_averaged_and_their_agreement_is_printed(run):
    save_labels(NEWS)
    lines = read_lines("labels.jsonl")
    save_lines("lax.jsonl", [line | {"spans": line["spans"][:1]} for line in lines])
    rates = compare("run.jsonl", reviewed=["labels.jsonl", "lax.jsonl"])
    strict, lax = (
        sum(len(line["spans"]) for line in lines),
        sum(bool(line["spans"]) for line in lines),
    )
    assert rates.total().rate == pytest.approx(10 * (strict + lax) / 2 / len(NEWS))
    assert rates.agreement.span_f1 == pytest.approx(2 * lax / (strict + lax))
    printed = run("--reviewed labels.jsonl --reviewed lax.jsonl")
    assert f"Krippendorff's alpha by word {rates.agreement.alpha:.2f}" in printed
    assert "given twice" in run("--reviewed lax.jsonl --reviewed lax.jsonl", 1)


def test_figures_are_written_in_three_formats(run):
    run("--group-by outlet --output g.svg --output g.pdf --output g.png")
    for name, signature in (("g.svg", b"<?xml"), ("g.pdf", b"%PDF"), ("g.png", b"\x89PNG")):
        assert Path(name).read_bytes().startswith(signature)
    assert "Model: base." in " ".join(
        " ".join(ElementTree.parse("g.svg").getroot().itertext()).split()
    )


def test_the_command_loads_no_model_library(run):
    script = (
        "import sys; sys.argv[0] = 'propaganda'; from propaganda_detection.cli.main import main;"
        "status = main(['compare', 'run.jsonl', '--output', 'rates.html']);"
        "sys.exit(status or bool({'torch', 'transformers', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_the_manuals_worked_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("news.csv").write_bytes((ROOT / "docs/examples/news.csv").read_bytes())
    manual = (ROOT / "docs/compare.md").read_text(encoding="utf-8")
    commands = re.search(r"```sh\n(.*?)```", manual, re.S)[1].replace("\\\n", "").splitlines()
    assert [main(shlex.split(command)[1:]) for command in commands] == [0, 0]
    shown = re.search(r"```text\n(.*?)```", manual, re.S)[1]

    def without_rates(text):
        return re.sub(r"\d+\.\d+", "0", text).split()

    printed = without_rates(capsys.readouterr().out)
    assert printed[-len(without_rates(shown)) :] == without_rates(shown)
    documented = re.findall(r"`(\w+)`", re.search(r"## The CSV\n(.*?)\n## ", manual, re.S)[1])
    assert set(read_csv("rates.csv")[0]) - set(documented) == {"outlet"}
    assert float(find(read_csv("rates.csv"), outlet="Beacon")["ratio"]) > 2
    assert "Beacon (12)" in ElementTree.parse("rates.svg").getroot().itertext()

    exec(re.search(r"```py\n(.*?)```", manual, re.S)[1], {})
    assert Path("again.csv").read_bytes() == Path("rates.csv").read_bytes()
