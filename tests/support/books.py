"""One small book in each format, with all that should not be read aloud."""

import io
import zipfile

from PIL import Image

CHAPTERS = {
    "The Ferry": "The ferry left at dawn, and nobody spoke.",
    "The Island": "By noon the island was in sight.",
}
SPOKEN = [line for title, text in CHAPTERS.items() for line in (f"{title}.", text)]
TITLE, AUTHOR = "Crossing", "Asha Rao"


def cover():
    Image.new("RGB", (60, 90), "red").save(picture := io.BytesIO(), "JPEG")
    return picture.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


XML = '<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html>'


def _markup(title, text):
    mark = '<a epub:type="noteref" href="#n">7</a><span epub:type="pagebreak">12</span>'
    return f'{XML}<h1>{title}</h1><p>{text}{mark}</p><aside epub:type="footnote">A note.</aside>'


def html():
    head = f'<head><title>{TITLE}</title><meta name="author" content="{AUTHOR}"></head>'
    body = "".join(_markup(*chapter) for chapter in CHAPTERS.items())
    return f'<html>{head}<nav><a href="#1">The Ferry</a></nav>{body}</html>'.encode()


def epub(chapters=CHAPTERS, language="en", extra=None, media_type="application/xhtml+xml"):
    """The manifest and the file names are in the opposite order to the spine."""
    pages = {f"c{9 - n}": _markup(*chapter) for n, chapter in enumerate(chapters.items())}
    kind = f'media-type="{media_type}"'
    package = f"""<package xmlns="http://www.idpf.org/2007/opf">
      <metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{TITLE}</dc:title>
        <dc:creator>{AUTHOR}</dc:creator><dc:language>{language}</dc:language></metadata>
      <manifest><item id="nav" href="nav.xhtml" properties="nav"/>
        <item id="art" href="front%20cover.jpg" properties="cover-image"/>
        {"".join(f'<item id="{n}" href="{n}.xhtml" {kind}/>' for n in sorted(pages))}
      </manifest>
      <spine>{"".join(f'<itemref idref="{n}"/>' for n in ("nav", *pages))}</spine></package>"""
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
        "b/p.opf": package,
        "b/nav.xhtml": "<p>The Ferry, page 1</p>",
        "b/front cover.jpg": cover(),
    }
    files |= {f"b/{n}.xhtml": page for n, page in pages.items()} | (extra or {})
    return zipped({name: content for name, content in files.items() if content is not None})


def epub_of(pages, contents=""):
    """`contents` is the list of the navigation document. The files are c9, c8 and so on."""
    chapters = {str(n): "" for n in range(len(pages))}
    files = {f"b/c{9 - n}.xhtml": page for n, page in enumerate(pages)}
    return epub(chapters, extra=files | {"b/nav.xhtml": f"<nav><ol>{contents}</ol></nav>"})


def docx_of(body):
    word = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{word}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def docx():
    from docx import Document
    from docx.enum.style import WD_STYLE_TYPE

    document = Document()
    document.core_properties.title, document.core_properties.author = TITLE, AUTHOR
    document.sections[0].header.paragraphs[0].text = "A running head"
    document.add_paragraph(
        "The Ferry\t1", document.styles.add_style("toc 1", WD_STYLE_TYPE.PARAGRAPH)
    )
    for title, text in CHAPTERS.items():
        document.add_heading(title, 1)
        document.add_paragraph(text)
    document.save(data := io.BytesIO())
    return data.getvalue()


def odt(body=None):
    note = "<t:note><t:note-body><t:p>A note.</t:p></t:note-body></t:note>"
    body = body or "".join(
        f'<t:h t:outline-level="1">{title}</t:h><t:p>{text.replace(" ", "<t:s/>", 1)}{note}</t:p>'
        for title, text in CHAPTERS.items()
    )
    about = f"<dc:title>{TITLE}</dc:title><dc:creator>{AUTHOR}</dc:creator>"
    return zipped(
        {
            "META-INF/manifest.xml": "<manifest/>",
            "meta.xml": f'<meta xmlns:dc="http://purl.org/dc/elements/1.1/">{about}</meta>',
            "content.xml": f'<d xmlns:t="text"><body><text>{body}</text></body></d>',
        }
    )


def pdf(password=None, is_scanned=False):
    """Each chapter's sentence runs over the end of a page."""
    from fpdf import FPDF

    document = FPDF()
    document.set_title(TITLE)
    document.set_author(AUTHOR)

    def write(top, size, text):
        document.set_font("Times", size=size)
        document.text(20, top, text)

    for title, text in CHAPTERS.items():
        words = text.split()
        for heading, part in ((title, words[:4]), (None, words[4:])):
            document.add_page()
            if is_scanned:
                document.image(io.BytesIO(cover()))
                continue
            write(12, 9, "Crossing, by Asha Rao")
            if heading:
                write(50, 22, heading)
            write(80, 11, " ".join(part))
            write(285, 11, str(document.page))
    if password:
        document.set_encryption(password, password)
    return bytes(document.output())
