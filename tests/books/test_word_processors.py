import io

from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.support import books

PICTURE = ("picture", "A picture with no description")


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def lines(book):
    return [line for line in book.text.splitlines() if line]


def test_words_lists_keep_their_letters_and_their_count(read):
    document, word = Document(), nsdecls("w")
    numbering = document.part.numbering_part.element
    for number, kind in ((90, "decimal"), (91, "lowerLetter"), (92, "upperRoman")):
        level = f'<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{kind}"/></w:lvl>'
        definition = f'<w:abstractNum {word} w:abstractNumId="{number}">{level}</w:abstractNum>'
        numbering.insert(0, parse_xml(definition))
    questions, first, second, parts = (numbering.add_num(n) for n in (90, 91, 91, 92))
    second.add_lvlOverride(0).add_startOverride(1)
    items = [(questions, "Who"), (first, "Asha"), (first, "Ravi"), (None, "Think.")]
    for own, text in [*items, (questions, "Why"), (second, "Rain"), (parts, "End")]:
        paragraph = document.add_paragraph(text)
        if own is not None:
            place = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            place.get_or_add_ilvl().val, place.get_or_add_numId().val = 0, own.numId
    assert lines(read("a.docx", saved(document))) == [
        *("1. Who", "* (A) Asha", "* (B) Ravi", "Think.", "2. Why", "* (A) Rain", "* (i) End")
    ]


def test_opendocuments_lists_keep_their_letters_and_their_count(read):
    def item(text, inner=""):
        return f"<t:list-item><t:p>{text}</t:p>{inner}</t:list-item>"

    levels = "".join(
        f'<t:list-level-style-number t:level="{level}" t:num-format="{kind}"/>'
        for level, kind in ((1, "1"), (2, "a"))
    )
    options = f"<t:list>{item('Asha')}{item('Ravi')}</t:list>"
    body = (
        f'<t:list t:style-name="L">{item("Who", options)}</t:list><t:p>Think.</t:p>'
        f'<t:list t:style-name="L" t:continue-numbering="true">{item("Why")}</t:list>'
    )
    style = f'<styles><t:list-style t:name="L">{levels}</t:list-style></styles>'
    content = f'<d xmlns:t="text">{style}<body><text>{body}</text></body></d>'
    file = books.zipped({"META-INF/manifest.xml": "<manifest/>", "content.xml": content})
    assert lines(read("a.odt", file)) == ["1. Who", "* (A) Asha", "* (B) Ravi", "Think.", "2. Why"]


def test_words_picture_with_no_description_is_listed(read):
    document = Document()
    document.add_paragraph("See this.")
    document.add_picture(io.BytesIO(books.cover()))
    assert [(e.reason, e.text) for e in read("a.docx", saved(document)).left_out] == [PICTURE]


def test_opendocuments_picture_with_no_description_is_listed(read):
    book = read("a.odt", books.odt("<t:p>See this.<t:frame><t:image/></t:frame></t:p>"))
    assert [(each.reason, each.text) for each in book.left_out] == [PICTURE]
