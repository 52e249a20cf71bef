"""Fonts of signs, which draw bullets, Greek letters and the rupee in the places of other glyphs."""

from __future__ import annotations

import regex

from vaak.books.pdf.glyphs import Glyphs

LOST = "\ufffd"


def _table(*runs: tuple[int, str]) -> dict[int, str]:
    return {code: sign for first, signs in runs for code, sign in enumerate(signs, first)}


_SYMBOL = _table(
    (0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
    (0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
    (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
    (0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
    (0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
)
# Adobe gave private code points to the parts of which that font builds its tall signs.
_PARTS = _table((0xF8E5, "‾⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭"))
_TEX_LETTERS = _table((0x0B, "αβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ"), (0x40, "∂"), (0x60, "ℓ"), (0x7E, "⃗"))
_TEX_SIGNS = _table(
    (0x00, "−⋅×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338"),
    (0x38, "∀∃¬∅ℜℑ⊤⊥"),
    (0x5B, "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕∖≀√⨿∇∫"),
)
_TEX_LARGE = _table(
    (0x00, "()[]⌊⌋⌈⌉{}⟨⟩⏐⏐/∖()()[]⌊⌋⌈⌉{}⟨⟩/∖()[]⌊⌋⌈⌉{}⟨⟩/∖/∖⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩"),
    (0x48, "∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√"),
)
_KIND = regex.compile(
    r"""(?ix) (?:[a-z]{6}\+)? (?: (?P<symbol>symbol(?!a)|standardsym|euclidsymbol)
    | (?P<dingbats>wingdings|webdings|.*dingbats) | (?P<rupee>itf.?rupee)
    | (?P<letters>cmmi|lmmathitalic) | (?P<signs>cmb?sy|lmmathsymbols)
    | (?P<large>cmex|lmmathextension|[tp]xex) | (?P<other>ms[ab]m|mt.?extra) )"""
)
# What may be a sign though its font's name does not say so.
_SUSPECT = regex.compile(r"[`\uf020-\uf0ff\uf8e5-\uf8fe]")
_LONE_LETTER = regex.compile(r"\n *([lnoqruvØü§¨]) ")
# macOS saves the low codes of TeX's fonts as these characters, whatever the glyphs are.
_MAC_CODES = dict(
    zip("⇥⇤↵✏⇣⌘✓◆\uf8ff⌫⇠⇡⇢⌧", (2, 3, 11, 15, *range(16, 21), 23, 24, 25, 26, 28), strict=True)
)
_NO_TEX_SIGN = regex.compile(r"[a-z0-9!]")
_PRIVATE = range(0xF020, 0xF100)
_CHECKS = _table((0xFB, "✗✓☒☑"), (0xDF, "←→"), (0xE7, "←→"))


def decode(glyphs: Glyphs, fonts: set[str]) -> set[int]:
    """Rewrites the glyphs as the signs that they show, and gives the indexes that it knew."""
    kinds = {font: found.lastgroup for font in fonts if (found := _KIND.match(font))}
    suspects = [found.start() for found in _SUSPECT.finditer(glyphs.text)]
    suspects += [found.start(1) - 1 for found in _LONE_LETTER.finditer(f"\n{glyphs.text}")]
    signs = {index: _by_shape(glyphs, index) for index in suspects}
    for index in glyphs.set_in(set(kinds)) if kinds else ():
        signs[index] = _by_font(glyphs, index, kinds[glyphs.style(index).font]) or signs.get(index)
    known = {index: sign for index, sign in signs.items() if sign}
    if known:
        glyphs.rewrite("".join(known.get(n, letter) for n, letter in enumerate(glyphs.text)))
    return set(known)


def _by_font(glyphs: Glyphs, index: int, kind: str | None) -> str | None:
    letter, is_unmapped = glyphs.text[index], glyphs.is_unmapped(index)
    code = ord(letter) - 0xF000 * (ord(letter) in _PRIVATE)
    is_code = is_unmapped or code != ord(letter)
    is_latin = letter.isascii() and letter.isalpha()
    if kind in ("letters", "signs", "large") and letter in _MAC_CODES:
        code, is_code = _MAC_CODES[letter], True
    # These two fonts have no such characters, so the PDF has given their codes.
    is_code |= kind == "signs" and bool(_NO_TEX_SIGN.match(letter))
    is_code |= kind == "large" and "!" <= letter <= "~" and letter not in "()[]{}/|"
    if letter == " " and kind in ("signs", "large"):  # Their sign 32 has ink, as no space has.
        ink = glyphs.ink(index)
        is_code = ink.bottom - ink.top > 1
    match kind:
        case "symbol" if is_code or is_latin:
            return _SYMBOL.get(code)
        case "dingbats" if code == 0x20:
            return " "
        case "dingbats" if _opens_line(glyphs.text, index):
            return "•"
        case "dingbats":
            return _CHECKS.get(code, letter if letter in "✓✔✗✘→←" else " ")
        case "rupee" if is_latin:
            return "₹"
        case "letters" if is_code:
            return _TEX_LETTERS.get(code, letter if letter.isalnum() else LOST)
        case "signs" if is_code:
            return _TEX_SIGNS.get(code, letter if letter.isupper() else LOST)
        case "large" if is_code:
            return _TEX_LARGE.get(code, LOST)
        case "other" if is_code and not letter.isupper():
            return " " if code == 0x20 else LOST
    return None


def _by_shape(glyphs: Glyphs, index: int) -> str | None:
    """A font that was embedded under a made-up name is known only by how its glyph looks."""
    letter, style, ink = glyphs.text[index], glyphs.style(index), glyphs.ink(index)
    height, rise = ink.bottom - ink.top, glyphs.y[index] - ink.bottom
    if ord(letter) in _PARTS:
        return _PARTS[ord(letter)]
    if letter == "`":  # An accent floats above the letters, and the rupee stands among them.
        is_tall = height > 0.5 * style.size and regex.match(
            r"\s*[\d()]", glyphs.text, pos=index + 1
        )
        return "₹" if is_tall or "rupee" in style.font.lower() else None
    is_alone = _opens_line(glyphs.text, index) and glyphs.text[index + 1 : index + 2] == " "
    if ord(letter) in _PRIVATE:
        sign = _SYMBOL.get(ord(letter) - 0xF000, LOST)
        is_part = "⎛" <= sign <= "⎭" and height > 2 * (ink.right - ink.left)
        return sign if is_part else "•" if is_alone else None
    is_square = 0.8 * height < ink.right - ink.left < 1.25 * height
    is_hollow_bullet = letter == "o" and "Courier" in style.font
    following = glyphs.printed[glyphs.printed > index][:1]
    is_other_font = any(glyphs.style(n).font != style.font for n in following)
    floats = is_square and rise > 0.04 * style.size
    return "•" if is_other_font and (floats or is_hollow_bullet) else None


def _opens_line(text: str, index: int) -> bool:
    return not text[text.rfind("\n", 0, index) + 1 : index].strip()
