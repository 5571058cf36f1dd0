"""What Word stores otherwise than it shows."""

import io
import zipfile

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from propaganda_detection.processing.formats.tables.uploads import read_upload
from tests.corpus.documents.makers import word

COMPATIBILITY = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
DELETED = "<w:rPr><w:del w:id='1' w:author='a'/></w:rPr>"


def run(words):
    return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph(run("T"), '<w:framePr w:dropCap="margin"/>') + paragraph(run("hey")), "They"),
        (paragraph(run("A"), '<w:framePr w:dropCap="none"/>') + paragraph(run("B")), "A\n\nB"),
        (paragraph(run("no "), DELETED) * 2 + paragraph(run("end")), "no no end"),
        (paragraph(run("A"), DELETED) + paragraph("") + paragraph(run("B")), "A\n\nB"),
        (control(paragraph(run("Click")), "<w:showingPlcHdr/>") + paragraph(run("A")), "A"),
        (paragraph(control(run("Filled in"))), "Filled in"),
        (paragraph(run("They lie."), '<w:pStyle w:val="Quote"/>'), "> They lie."),
        (
            paragraph(
                f"{run('A ')}<w:r><mc:AlternateContent><mc:Choice/><mc:Fallback><w:t>💩</w:t>"
                "</mc:Fallback></mc:AlternateContent></w:r>"
            ),
            "A 💩",
        ),
    ],
    ids=["drop cap", "frame", "joined", "joined to none", "prompt", "control", "quote", "emoji"],
)
def test_the_text_is_what_word_shows(body, text):
    def edit(document):
        document.element.body.extend(
            parse_xml(f"<w:body {nsdecls('w')} {COMPATIBILITY}>{body}</w:body>")
        )

    assert read_upload(word(edit=edit), "a.docx").text == text


def repacked(change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(word("One."))) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            if content := change(name, old.read(name)):
                new.writestr(name, content)
    return file.getvalue()


def test_strict_open_xml_is_read():
    def strict(_, content):
        for part in (b"wordprocessingml", b"officeDocument"):
            usual = b"http://schemas.openxmlformats.org/%s/2006" % part
            content = content.replace(usual, b"http://purl.oclc.org/ooxml/" + part)
        return content

    assert read_upload(repacked(strict), "a.docx").text == "One."


def test_a_link_to_a_lost_part_does_not_matter():
    data = repacked(lambda name, content: None if "theme" in name else content)
    assert read_upload(data, "a.docx").text == "One."
