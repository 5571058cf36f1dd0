"""PDF, Word, subtitles and plain text."""

import gzip
import io
import json
import sys
import zipfile

import pyarrow.parquet as pq
import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents import extract, reading
from propaganda_detection.processing.formats.tables.uploads import read_upload
from tests.corpus.command import read_csv
from tests.corpus.documents.makers import IMAGE, pdf, word
from tests.corpus.inputs import saved

SRT = """1
00:00:01,000 --> 00:00:03,500
{\\an8}<font color="red">He is</font>
a <i>bold</i>

2
00:00:03,500 --> 00:00:06,000
liar &amp; 1 < 2.

3
01:02:03,040 --> 01:02:05,000
- Is he?
- Yes, really.
"""
VTT = "WEBVTT\n\nNOTE evil\n\n" + SRT.replace(",0", ".0").replace(",5", ".5")


def text_of(data, name):
    return read_upload(data, name).text


def test_a_pdfs_lines_become_paragraphs_with_whole_words():
    first = [
        "A headline",
        "The council and all of its spineless bureau-",
        "crats met a well-known critic of an anti-",
        "American group, which is just as well-",
        "known as the mayor and her long-time de-",
        "1",
    ]
    article = read_upload(pdf(first, ["puty, at last.", "Page 2 of 2"]), "a.pdf")
    assert article.text == (
        "A headline\n\nThe council and all of its spineless bureaucrats met a well-known critic "
        "of an anti-American group, which is just as well-known as the mayor and her long-time "
        "deputy, at last."
    )
    starts = [{"start": article.text.index(word)} for word in ("A head", "deputy", "at last")]
    assert [passage["page"] for passage in article.locate(starts)] == [1, 1, 2]


def test_running_heads_are_read_once_and_cut_no_sentence():
    bodies = ["All of the spineless bureau-", "crats met 2 times in", "3 days."]
    pages = [
        ["The Gazette", body, f"gazette.example 1 May {n}/3"] for n, body in enumerate(bodies, 1)
    ]
    assert text_of(pdf(*pages), "a.pdf").split("\n\n") == [
        "All of the spineless bureaucrats met 2 times in 3 days.",
        *("The Gazette", "gazette.example 1 May 1/3"),
    ]


def test_lines_that_only_resemble_running_heads_are_all_kept():
    pages = [[f"Killed: {count}", "We will win."] for count in (5, 70, 9)]
    assert text_of(pdf(*pages), "a.pdf").split() == " ".join(map(" ".join, pages)).split()


def test_a_soft_hyphen_that_chrome_printed_does_not_cut_its_word():
    hyphen = "/Span<</ActualText <FEFF00AD> >> BDC\n34 0 Td <20> Tj\nEMC\n0 0 Td"
    page = f"BT /F 11 Tf 72 720 Td (\\252bureau) Tj\n{hyphen} (crats) Tj ET"
    assert text_of(pdf(page), "a.pdf") == "“bureaucrats"


def test_a_pdf_that_opens_without_a_password_is_read():
    from pypdf import PdfWriter

    writer, file = PdfWriter(io.BytesIO(pdf(["One."]))), io.BytesIO()
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(file)
    assert text_of(file.getvalue(), "a.pdf") == "One."


def test_a_scanned_page_among_others_gets_a_warning():
    with pytest.warns(UserWarning, match=r"1 page\(s\), first page 3, hold an image"):
        assert text_of(pdf(["One."], [], IMAGE), "a.pdf") == "One."


def test_a_word_file_gives_all_that_a_reader_sees():
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    def run(words):
        return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'

    def edit(document):
        table = document.add_table(2, 2)
        table.cell(0, 0).merge(table.cell(0, 1)).text = "Merged"
        table.cell(1, 0).add_table(1, 1).cell(0, 0).text = "Nested"
        changes = f"<w:ins>{run('In ')}</w:ins><w:moveFrom>{run('out ')}</w:moveFrom>"
        changes += "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden </w:t></w:r>"
        changes += f"<w:hyperlink>{run('a link')}</w:hyperlink>"
        changes += f'<w:r><w:br w:type="page"/></w:r>{run("Overleaf")}'
        document.element.body.append(parse_xml(f"<w:p {nsdecls('w')}>{changes}</w:p>"))
        notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{run('Note')}</w:p></w:footnote>"
        part = Part(PackURI("/word/footnotes.xml"), "text/xml", f"{notes}</w:footnotes>".encode())
        document.part.relate_to(part, "relationships/footnotes")

    paragraphs = text_of(word("Café\tone\ntwo", "", edit=edit), "a.docx").split("\n\n")
    assert paragraphs == ["Café\tone\ntwo", "Merged", "Nested", "In a link\nOverleaf", "Note"]


def test_a_word_file_with_embedded_text_is_not_read_in_part():
    from docx.oxml import OxmlElement

    data = word("One.", edit=lambda file: file.element.body.append(OxmlElement("w:altChunk")))
    with pytest.raises(InputError, match="save it again from Word"):
        read_upload(data, "a.docx")


def test_a_word_file_that_unpacks_too_far_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", "small")
        archive.filelist[0].file_size = extract.MAX_UNPACKED_BYTES + 1
    with pytest.raises(InputError, match="unpacks to over the limit of 50,000,000"):
        read_upload(file.getvalue(), "a.docx")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.srt", SRT.encode()),
        ("a.SRT", f"\n{SRT}".replace("\n", "\r\n").encode("utf-16")),
        ("a.vtt", VTT.encode("utf-8-sig")),
        ("a.txt", SRT.encode("utf-16")),
        ("a.srt", SRT.replace("\n3\n", "\n\ufeff3\n").replace("\n", "\r\r\n").encode()),
        ("a.srt", SRT.replace("\n", " \t\r\n").encode()),
    ],
    ids=["srt", "from Windows", "vtt", "named as text", "joined", "trailing spaces"],
)
def test_subtitles_give_the_speech_and_its_times(name, data):
    article = read_upload(data, name)
    assert article.text == "He is a bold liar & 1 < 2.\n\nIs he?\n\nYes, really."
    starts = [{"start": article.text.index(word)} for word in ("bold", "liar", "Is he")]
    assert [passage["time"] for passage in article.locate(starts)] == [
        *("00:00:01.000", "00:00:03.500", "01:02:03.040")
    ]


def test_captions_that_roll_up_are_read_once_but_a_chant_is_kept():
    def vtt(*cues):
        timed = (f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}" for n, cue in enumerate(cues))
        return "\n\n".join(["WEBVTT", *timed]).encode()

    rolling = vtt(" \nwe<00:00:00.500><c> will</c>", "we will\n ", "we will\nwin<c> now</c>")
    assert text_of(rolling, "a.vtt") == "we will win now"
    assert (
        text_of(vtt("we", "we\nwill", "we\nwill\nwin", "will\nwin\nnow"), "a") == "we will win now"
    )
    assert text_of(vtt("Win!", "Win!"), "a.vtt") == "Win! Win!"
    assert text_of(vtt("Win!", "Win!\nNow!", "Go."), "a.vtt") == "Win! Win! Now! Go."


def test_angle_brackets_in_speech_are_not_markup():
    srt = b"1\n00:00:01,000 --> 00:00:02,000\nI <3 them > you, <applause>"
    assert text_of(srt, "a.srt") == "I <3 them > you, <applause>"


@pytest.mark.parametrize("text", ["Content, at last\nOne, two", "Text;\nOne; two", "{sic} One"])
def test_prose_is_not_taken_for_a_table(text):
    assert text_of(text.encode(), "a.txt") == text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", pdf(IMAGE), "no text; if it is a scan"),
        ("a.pdf", pdf(["One."], locked=True), "locked with a password"),
        ("a.pdf", b"", "not a readable PDF"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(99), "locked with a password"),
        ("a.docx", b"PK\x03\x04", "not a Word document"),
        ("a.srt", b"Plain words.", "not SRT or WebVTT"),
        ("a.srt", SRT.replace("01:02:03,040", "1h 2").encode(), r"1 cue\(s\)"),
        ("a.vtt", b"WEBVTT\n", "no speech"),
        ("a.txt", b"<?xml version='1.0'?><a>One</a>", ".xml files cannot be read"),
        ("a.txt", rb"{\rtf1 One}", ".rtf files cannot be read"),
        ("a.txt", "ID\tText\r\n1\tOne\r\n".encode("utf-16"), "a table.* ending in .tsv"),
        ("a", b'"id","text"\n1,One', "a table.* ending in .csv"),
        ("a.txt", b'{"text": "One"}\n{"text": "Two"}', "a table.* ending in .json"),
        ("a.warc.gz", b"", ".warc files cannot be read"),
        ("a.warc.wet", b"", ".wet files cannot be read"),
        ("a", b"WARC/1.1\r\nWARC-Type: conversion", ".warc files cannot be read"),
        ("a.doc", b"", "save it as plain text"),
        ("a.csv", b"text\nOne", "is a table"),
        ("a.csv.gz", gzip.compress(b"text\nOne"), "is a table"),
        ("a.txt.gz", gzip.compress(b"One")[:-4], "not a whole gzip file"),
        ("a.txt", "Café".encode("cp1252"), "save it as UTF-8, or paste"),
        ("a.txt", b"  1 of 2 DOCUMENTS\r\nOne\r\n  2 of 2 DOCUMENTS\r\nTwo", "database export"),
        ("a.txt", b"A\nDocument POST000020160502ec520001a\n" * 2, "database export"),
        ("a.pdf", pdf(*[["One of several articles.", "End of Document"]] * 2), "database export"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_one_article_gets_its_cause(name, data, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        read_upload(data, name)


def test_a_gzipped_upload_is_unpacked():
    assert text_of(gzip.compress(pdf(["One."])), "A.PDF.GZ") == "One."


def test_one_article_from_a_database_is_read():
    assert "One." in text_of(b"1 of 1 DOCUMENT\nOne.\nEnd of Document\n", "a.txt")


def test_limits_hold_for_the_file_and_for_its_text(monkeypatch):
    monkeypatch.setattr(extract, "MAX_CHARACTERS", 10)
    with pytest.raises(InputError, match="over the limit of 10 characters"):
        read_upload(pdf(["One page."], ["And another."]), "a.pdf")
    monkeypatch.setattr(extract, "MAX_UNPACKED_BYTES", 60)
    with pytest.raises(InputError, match="unpacks to over the limit of 60 bytes"):
        read_upload(pdf(["One."], ["Two."]), "a.pdf")
    monkeypatch.setattr(reading, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(InputError, match="over the limit of 100 bytes"):
        read_upload(pdf(["One."]), "a.pdf")


def test_a_missing_library_stops_a_run_and_names_its_extra(detect, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    saved("in/a.txt", "One.")
    saved("in/b.pdf", pdf(["Two."]))
    assert 'pip install ".[documents]"' in detect.refusal("in --output o.jsonl")


def test_every_output_says_where_a_span_is(detect):
    saved("in/a.pdf", pdf(["Nothing here."], ["A liar."]))
    saved("in/b.srt", SRT)
    saved("in/c.docx", word("So evil."))
    assert "[liar]{Name_Calling,Labeling 0.90, page 2}" in detect("in/a.pdf").out
    assert json.loads(detect("in/b.srt --json").out)[0]["time"] == "00:00:03.500"
    places = [(2, None), (None, "00:00:03.500"), (None, "01:02:03.040"), (None, None)]
    detect("in --output o.parquet --keep text")
    spans = [span for row in pq.read_table("o.parquet").to_pylist() for span in row["spans"]]
    assert [(span["page"], span["time"]) for span in spans] == places
    for number, line in enumerate(["in", "--spans o.parquet"]):
        detect(f"{line} --output {number}.csv")
        assert [(row["page"], row["time"]) for row in read_csv(f"{number}.csv")] == [
            (str(page or ""), time or "") for page, time in places
        ]
