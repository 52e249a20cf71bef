"""Flags that several commands take. A flag's `dest` is the setting or option that it sets."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from vaak.decoding import decode_text, read_user_text
from vaak.errors import BadInput

if TYPE_CHECKING:
    from tqdm import tqdm

    from vaak.books.book import Book
    from vaak.options import Options
    from vaak.settings import Settings

SCRIPT_HELP = "text, markdown, EPUB, DOCX, ODT, HTML, PDF, SRT or VTT; or - for standard input"
_CHARACTERS_A_MINUTE = 850


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        dest="vaak_model",
        metavar="NAME",
        help="svara, svara-clone, piper, kokoro, orpheus or a card; or several, with commas",
    )


def add_asr_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--asr-model",
        dest="vaak_asr_model",
        metavar="NAME",
        help="default: one that suits the language",
    )


def add_reading(parser: ArgumentParser) -> None:
    parser.add_argument("--language", help="what numbers are read in, such as hi")
    parser.add_argument(
        "--no-normalize", dest="normalize", action="store_false", help="keep the text as typed"
    )
    parser.add_argument(
        "--pronunciations", dest="vaak_pronunciations", metavar="FILE", help="a dictionary"
    )


def add_book(parser: ArgumentParser) -> None:
    parser.add_argument("--list-chapters", action="store_true", help="number them, and stop")
    parser.add_argument("--chapters", metavar="LIST", help="only these, such as 2-5,9")
    parser.add_argument(
        "--keep-all", action="store_true", help="also read boilerplate, notes and page numbers"
    )
    parser.add_argument("--pages", metavar="LIST", help="only these of a PDF, such as 2-5,9")
    parser.add_argument(
        "--ocr",
        choices=("auto", "always", "never"),
        default="auto",
        help="when to read a PDF's pages from their pictures; default: where their text is bad",
    )


def add_speaking(parser: ArgumentParser, needs_output: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Path, required=needs_output, metavar="FILE")
    parser.add_argument("--format", help="default: from the output's extension")
    parser.add_argument("--sample-rate", type=int, metavar="HZ")
    add_sound(parser)


def add_sound(parser: ArgumentParser) -> None:
    parser.add_argument("--voice", help="see `vaak voices`")
    parser.add_argument("--speed", type=float, help="0.25 to 4")
    parser.add_argument("--pitch", type=float, help="in semitones, from -6 to 6, on Kokoro")
    parser.add_argument("--style", help="such as happy, on a model that has styles")
    parser.add_argument("--seed", type=int, help="the same seed gives the same audio")
    parser.add_argument(
        "--engine-option",
        dest="engine_options",
        action="append",
        type=_name_and_value,
        metavar="NAME=VALUE",
        help="one of the engine's own, such as temperature=0.6; repeatable",
    )
    add_reading(parser)
    add_model(parser)


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError("write it as NAME=VALUE")
    return name, value


def settings_from(arguments: Namespace, log_pattern: str = "%(message)s") -> Settings:
    from vaak import logs
    from vaak.settings import Settings

    flags = {
        name: value for name, value in vars(arguments).items() if name in Settings.model_fields
    }
    settings = Settings.load(**flags)
    logs.configure(settings, log_pattern)
    return settings


def options_from(arguments: Namespace, **more: Any) -> Options:
    from vaak.options import Options

    flags = vars(arguments) | more
    flags["engine_options"] = dict(flags.get("engine_options") or ())
    return Options.parse({k: flags[k] for k in Options.model_fields if flags.get(k) is not None})


def read_input(name: str) -> str:
    """A file, or standard input for "-"."""
    if name == "-":
        return decode_text(sys.stdin.buffer.read(), "Standard input")
    return read_user_text(Path(name))


def files_read(settings: Settings, *names: str | Path | None) -> list[Path | int]:
    """Those of the settings, and these. For "-" it is whatever standard input is."""
    from vaak.library.inputs import inputs_of

    files: list[Path | int] = [*inputs_of(settings)]
    for name in filter(None, names):
        with suppress(OSError):  # A program that calls `main` may have put an object in its place.
            files.append(sys.stdin.fileno() if name == "-" else Path(name))
    return files


def script_file(name: str) -> Path | None:
    """None for a pipe. Where the system tells it, `< book.md` is that file."""
    with suppress(OSError):
        path = Path(f"/dev/fd/{sys.stdin.fileno()}" if name == "-" else name)
        real = path.resolve()
        if real.is_file() and not real.is_relative_to("/dev/fd"):
            return real if path.is_relative_to("/dev") else path
    return None


def read_book(name: str, arguments: Namespace, settings: Settings) -> Book:
    """Tells the user if any of it was read from pictures."""
    from vaak.books.book import Reading
    from vaak.books.opening import from_markdown, open_book

    with progress_bars() as show:
        reading = Reading(
            arguments.keep_all,
            arguments.language,
            show,
            ocr=arguments.ocr,
            pages=arguments.pages,
            cache_dir=settings.vaak_cache_dir,
        )
        if name == "-":
            reading.refuse_pdf_options("Standard input")
            book = from_markdown(read_input(name), reading, "Standard input")
        elif " " in name and len(name) < 200 and not Path(name).suffix and not Path(name).exists():
            raise BadInput(f"There is no file {name!r}. To give the text itself, pipe it in.")
        else:
            book = open_book(Path(name), reading)
    for note in book.notes:
        print(note, file=sys.stderr)
    return book


def print_chapters(book: Book, wanted: str | None) -> None:
    from vaak.books.chapters import choose_chapters, texts_of
    from vaak.text.markup.escapes import unescaped

    chapters = choose_chapters(book, wanted) or book.chapters
    if not book.chapters:
        print("The script has no chapters.")
        return
    rows: list[Sequence[object]] = [("Number", "Words", "Minutes", "Title")]
    for chapter, text in zip(book.chapters, texts_of(book), strict=True):
        if chapter not in chapters:
            continue
        words = [word for word in unescaped(text).split() if any(map(str.isalnum, word))]
        minutes = sum(len(word) + 1 for word in words) / _CHARACTERS_A_MINUTE
        rows.append((chapter.number, len(words), f"{minutes:.1f}", chapter.title))
    print_table(rows)


def open_audio(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """One for each stage that is reported."""
    bars: dict[str, tqdm[Any]] = {}
    with ExitStack() as last_bar:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                from tqdm import tqdm

                last_bar.close()
                bars[stage] = last_bar.enter_context(tqdm(total=total, desc=stage.capitalize()))
            bars[stage].update(done - bars[stage].n)

        yield show


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(c).ljust(w) for c, w in zip(row, widths, strict=True)).rstrip())
