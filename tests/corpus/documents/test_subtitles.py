"""Subtitles as transcription and meeting software writes them."""

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.uploads import read_upload


@pytest.fixture(params=["srt", "vtt"])
def read(request):
    def article(*cues):
        blocks = [
            f"{n + 1}\n00:00:{n:02}.000 --> 00:00:{n + 1:02}.000\n{cue}"
            for n, cue in enumerate(cues)
        ]
        text = "\n\n".join(blocks).replace(".000", ",000" if request.param == "srt" else ".000")
        head = "WEBVTT\n\n" if request.param == "vtt" else ""
        return read_upload((head + text).encode(), f"a.{request.param}")

    return article


def highlighted(line, tags=("<u>", "</u>")):
    words = line.split()
    return [
        " ".join([*words[:n], word.join(tags), *words[n + 1 :]]) for n, word in enumerate(words)
    ]


@pytest.mark.parametrize("tags", [("<u>", "</u>"), ('<font color="#0f0">', "</font>")])
def test_a_moving_highlight_is_one_line_and_a_chant_repeats(read, tags):
    first, second, third = chant = highlighted("Send them home!", tags)
    assert read(first, "Send them home!", second, third).text == "Send them home!"
    assert read(*chant, *chant).text == "Send them home! Send them home!"


def test_a_highlight_that_grows_is_one_line(read):
    assert (
        read("We will win", "<b>We</b> will win", "<b>We will</b> win", "<b>We will win</b>").text
        == "We will win"
    )


@pytest.mark.parametrize("cue", ["Out now!", "<i>Out now!</i>", "Out <b>now!</b>"])
def test_the_same_cue_again_is_a_chant(read, cue):
    assert read(cue, cue, cue).text == "Out now! Out now! Out now!"


def test_cues_that_grow_are_read_once(read):
    cues = ["They", "They lie to", "They lie to us\nall", "all day.", "Out!", "Out!", "Out!"]
    article = read(*cues)
    assert article.text == "They lie to us all day. Out! Out! Out!"
    assert article.places.at(article.text.index("us"))["time"] == "00:00:02.000"
    assert read("他们", "他们说", "他们说谎").text == "他们说谎"


@pytest.mark.parametrize("label", ["{}: ", "[{}]: ", "<v {}>", ">> {}: "])
@pytest.mark.parametrize("names", [("Ann Lee", "Bo"), ("SPEAKER_00", "SPEAKER_01")])
def test_a_label_names_the_speaker_and_is_not_speech(read, label, names):
    first, second = map(label.format, names)
    article = read(f"{first}They have", f"{first}sold us.", f"{second}I say: no.")
    assert article.text == "They have sold us.\n\nI say: no."
    starts = [article.text.index(word) for word in ("sold", "say")]
    assert tuple(article.places.at(start)["speaker"] for start in starts) == names


def test_a_label_holds_until_the_next(read):
    article = read("ANN: They have", "sold us", "all out.", "BO: No,", "never.")
    assert article.text == "They have sold us all out.\n\nNo, never."
    assert article.places.speakers == ["ANN"] * 3 + ["BO"] * 2


def test_a_colon_in_speech_is_no_label(read):
    cues = ["Remember: they lie.", "He said: no.", "At 10:30 we go.", "Remember: we win.", "Go."]
    assert read(*cues).text == " ".join(cues)


@pytest.mark.parametrize("cue", ["\nwe will\nwin", "we will\n\nwin", " \nwe will\n\n\nwin"])
def test_a_blank_line_in_a_cue_loses_nothing(read, cue):
    assert read("So", cue, "today.").text == "So we will win today."


def test_a_damaged_arrow_is_not_taken_for_speech():
    srt = b"1\n00:00:01,000 --> 00:00:02,000\nOne\n\n2\n00:00:02,000 -> 00:00:03,000\nTwo"
    with pytest.raises(InputError, match=r"1 cue\(s\)"):
        read_upload(srt, "a.srt")
