import pytest

from propaganda_detection.processing.voice.voices import Voices


def whose(marked, **options):
    """The voice and the speaker of the words between double angles."""
    start, end = marked.index("<<"), marked.index(">>") - 2
    found = Voices(marked.replace("<<", "").replace(">>", ""), **options).of(start, end)
    assert found["quoted"] == (found["voice"] == "quoted")
    return found["voice"], found["speaker"]


@pytest.mark.parametrize(
    "marked",
    [
        "The council is run by <<traitors>>.",
        "I think that they are <<traitors>>.",
        "Mark Dale did not say that they are <<traitors>>.",
        "The <<bungling>> Mark Dale said that rain is due.",
        "Mark Dale, who said that rain is due, is a <<fool>>.",
        "The United States sent <<thugs>>.",
        "These bureaucrats have <<declared war on every family>>.",
        "This bill threatens <<our whole way of life>>.",
    ],
)
def test_the_writers_words_are_own(marked):
    assert whose(marked) == ("own", None)


@pytest.mark.parametrize(
    ("marked", "speaker"),
    [
        ("Mark Dale spoke first. He called them <<traitors>>.", "Mark Dale"),
        ("Mark Dale met Ruth Kemp. She said that they are <<traitors>>.", "Ruth Kemp"),
        ("Sen. Ruth Kemp rose. Kemp accused them of <<treason>>.", "Ruth Kemp"),
        ("They are <<traitors>>, officials said.", None),
        ("Ruth Kemp declared war was <<the only cure>>.", "Ruth Kemp"),
        ("They are <<traitors>>, said Mark Dale, a lawyer.", "Mark Dale"),
        ("According to Ruth Kemp, they are <<traitors>>.", "Ruth Kemp"),
        (
            "Ruth Kemp, D-Ohio, a critic who has vowed to run, called them <<traitors>>.",
            "Ruth Kemp",
        ),
        ("Mark Dale -- in a long, late post -- derided them as <<traitors>>.", "Mark Dale"),
        ("Mark Dale is heard telling guests that they are <<traitors>>.", "Mark Dale"),
        ("Ruth Kemp issued a statement that labeled them <<traitors>>.", "Ruth Kemp"),
        ("Ruth Kemp rose. A Kemp ally said that they are <<traitors>>.", None),
        ("Jo McNally rose. McNally said that they are <<traitors>>.", "Jo McNally"),
        ("Speaker of the House Ruth Kemp said that they are <<traitors>>.", "Ruth Kemp"),
        ("Ruth Kemp’s letter says that they are <<traitors>>.", "Ruth Kemp"),
        ("Mark Dale aptly noted that they are <<traitors>>.", "Mark Dale"),
        ("Mark Dale has in the past called them <<traitors>>.", "Mark Dale"),
        ("Mark Dale is the critic who called them <<traitors>>.", "Mark Dale"),
        ("The Ohio lawyer Mark Dale was the first to call them <<traitors>>.", "Mark Dale"),
        ("Ruth Kemp rose. Few liked her claim that they are <<traitors>>.", "Ruth Kemp"),
        ("Ruth Page read a page. Page said that they are <<traitors>>.", "Ruth Page"),
        ("The Center for Rural Health called them <<traitors>>.", "Center for Rural Health"),
        ("The U.S. said that they are <<traitors>>.", "U.S."),
        ("Mark Dale wrote:\n\nThey are <<traitors>>.\n\nRain fell.", "Mark Dale"),
        ("Es regnet.\n\n> Sie sind <<Verräter>>.", None),
        ("They are <<traitors>>! — Ruth Kemp (@rk) June 15, 2020", "Ruth Kemp"),
        ("DALE: Hello.\n\nKEMP: Hi.\n\nDALE: They are <<traitors>>.\n\nKEMP: No.", "Dale"),
    ],
)
def test_reported_speech_has_its_speaker(marked, speaker):
    assert whose(marked) == ("reported", speaker)


@pytest.mark.parametrize(
    "marked",
    [
        "“They are <<traitors>>,” Mark Dale said.",
        "“They lied,” Mark Dale said. “They are <<traitors>>.”",
        "“<<Traitors>>,” whined Mark Dale.",
        "Few liked Mark Dale’s “<<traitors>>” remark.",
        "Mark Dale said little.\n\n“They are <<traitors>>, all of them.”",
    ],
)
def test_a_quotation_has_its_speaker(marked):
    assert whose(marked) == ("quoted", "Mark Dale")


def test_a_span_around_a_short_quotation_is_not_the_outlets_own():
    assert whose("Mark Dale <<threatened him with “fire and fury”>>.")[0] != "own"


def test_a_cues_speaker_keeps_the_own_voice():
    assert whose("Hello. You <<traitors>>.", turns=[(0, "Al"), (7, "Bo")]) == ("own", "Bo")
