"""Each reader's time for a file of a usual size, and for one of ten times that size."""

import tempfile
import time
from pathlib import Path

from fpdf import FPDF

from tests.support import books
from vaak.books.book import Reading
from vaak.books.opening import open_book

LINE = "The ferry left at dawn, and nobody on it spoke until noon."


def page_marks(count):
    marked = (f'<p>{LINE}<span epub:type="pagebreak">{n}</span></p>' for n in range(count))
    return books.epub_of(["".join(marked)])


def chapters(count):
    page = "".join(f'<h2 id="c{n}">Day {n}</h2><p>{LINE}</p>' for n in range(count))
    links = "".join(f'<li><a href="c9.xhtml#c{n}">Day {n}</a></li>' for n in range(count))
    return books.epub_of([page], links)


def saved_page(count):
    menu = '<li><a href="/more">More</a></li>' * count
    return f"<ul>{menu}</ul><article>{f'<h2>Day</h2><p>{LINE}</p>' * count}</article>"


def pdf(count):
    document = FPDF()
    document.set_font("Times", size=11)
    for number in range(count):
        if number % 40 == 0:
            document.add_page()
            document.text(100, 285, str(document.page))
        document.text(20, 40 + 5 * (number % 40), LINE)
    return bytes(document.output())


def cues(count):
    times = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02},000" for n in range(count + 1)]
    return "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{LINE}\n\n" for n in range(count))


FILES = {
    "page marks.epub": page_marks,
    "chapters.epub": chapters,
    "numbered list.html": lambda count: f"<ol>{f'<li>{LINE}</li>' * count}</ol>",
    "table.html": lambda count: f"<table>{f'<tr><td>{LINE}<td>12' * count}</table>",
    "unclosed tags.html": lambda count: f"<div><font>{LINE}<br>" * count,
    "one paragraph.html": lambda count: f"{LINE}<sup>[1]</sup> " * count,
    "saved page.html": saved_page,
    "paragraphs.docx": lambda count: books.docx_of(
        f"<w:p><w:r><w:t>{LINE}</w:t></w:r></w:p>" * count
    ),
    "paragraphs.odt": lambda count: books.odt(f"<t:p>{LINE}</t:p>" * count),
    "lines.pdf": pdf,
    "cues.srt": cues,
    "chapters.md": lambda count: f"# Day\n\n{LINE}\n\n" * count,
}


def seconds(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    started = time.process_time()
    open_book(path, Reading())
    return time.process_time() - started


if __name__ == "__main__":
    print(f"{'Seconds of CPU':20}{'2,000':>8}{'20,000':>8}{'Ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in FILES.items():
            _, usual, large = (seconds(Path(folder, name), make(n)) for n in (50, 2_000, 20_000))
            print(f"{name:20}{usual:8.2f}{large:8.2f}{large / usual:8.1f}", flush=True)
