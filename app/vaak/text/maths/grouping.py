"""Finds what belongs together in a row: a word's letters, a pair of brackets, a base's scripts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import regex

from vaak.text.maths.nodes import Kind, Node, Row, written
from vaak.text.maths.vocabulary import vocabulary

_CLOSERS = {"(": ")]", "[": "])", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
_BARS = ("|", "‖")
_FUNCTION_FIRST = regex.compile(r"((?:arc)?(?:sin|cos(?:ec)?|tan|cot|sec)h?|log|ln)(.{0,2})")
# Italic letters are a product, unless they could only be a word.
_ITALIC_WORD = regex.compile(
    r"(?=.{4})(?!.*d[xyzt]$|a?bc|.*xy|.*ij)[A-Za-z][a-z]*[aeiou][a-z]*|net|avg|out|and|for|mod"
)
_GROUPED_NUMBER = regex.compile(r"[1-9]\d{0,2}(?:,\d{2,3}){0,6},\d{3}(?:\.\d+)?(?![\d?]|,\d)")
_LONGEST_NUMBER = 16


def grouped(nodes: list[Node]) -> Row:
    return _finished(_bracketed(list(_numbers(list(_words(nodes))))))


def _alphabet(node: Node) -> str | None:
    if node.kind is not Kind.LETTER or node.style not in ("", "normal"):
        return None
    if node.text.isascii():
        return node.style or "italic" if node.text.isalpha() else None
    return None if regex.match(r"[\p{Greek}\p{Common}]", node.text) else "another script"


def _words(nodes: list[Node]) -> Iterator[Node]:
    english = vocabulary("en")
    for alphabet, run in groupby(nodes, _alphabet):
        letters = tuple(run)
        text = written(letters)
        is_name = text in english.operators or (len(text) > 2 and text in english.functions)
        if alphabet is None or (len(text) == 1 and alphabet != "another script"):
            yield from letters
        elif not is_name and (function := _FUNCTION_FIRST.fullmatch(text)) and text != "cost":
            yield Node(Kind.WORD, function[1])
            yield from letters[len(function[1]) :]
        elif alphabet != "italic" or is_name or _ITALIC_WORD.fullmatch(text):
            yield Node(Kind.WORD, text, style=letters[0].style)
        else:
            yield from letters


def _numbers(nodes: list[Node]) -> Iterator[Node]:
    """Joins 1,000, but not the two numbers of (1,200)."""
    index = 0
    while index < len(nodes):
        node, length = nodes[index], 1
        if node.kind is Kind.NUMBER:
            ahead = tuple(nodes[index : index + _LONGEST_NUMBER])
            found = _GROUPED_NUMBER.match(written(ahead))
            is_listed = index and nodes[index - 1].sign in (*_CLOSERS, ",")
            if found and (not is_listed or ",0" in found[0]):
                node, length = replace(node, text=found[0]), 2 * found[0].count(",") + 1
        yield node
        index += length


def _bracketed(nodes: list[Node]) -> list[Node]:
    done: list[Node] = []
    openings: list[int] = []
    for node in nodes:
        opening = done[openings[-1]].text if openings else ""
        if node.sign and node.sign in _CLOSERS.get(opening, ""):
            start = openings.pop()
            done[start:] = [_group(opening + node.text, done[start + 1 :])]
        elif node.kind is Kind.TABLE and opening == "{" and openings[-1] == len(done) - 1:
            done[openings.pop() :] = [replace(node, text="{")]
        elif node.sign == "}" and done and done[-1].kind is Kind.TABLE:
            continue
        else:
            openings += [len(done)] * (node.sign in _CLOSERS)
            done.append(node)
    return done


def _group(brackets: str, inside: list[Node]) -> Node:
    row = _finished(inside)
    if len(row) == 1 and not row[0].has_scripts and brackets in ("()", "[]", "||"):
        if row[0].kind is Kind.TABLE:
            return replace(row[0], text=brackets)
        if row[0].kind is Kind.BINOMIAL:
            return row[0]
    return Node(Kind.GROUP, brackets, (row,))


def _finished(nodes: list[Node]) -> Row:
    return _with_scripts(_barred(_without_padding(nodes)))


def _without_padding(nodes: list[Node]) -> list[Node]:
    """A space is only layout if it is narrow, or if a relation still awaits its right side."""
    relations = vocabulary("en").relations
    kept: list[Node] = []
    for node in nodes:
        is_awaited = bool(kept) and kept[-1].sign in relations
        if node.kind is not Kind.SPACE or (node.text and not is_awaited):
            kept.append(node)
    return kept


def _barred(nodes: list[Node]) -> list[Node]:
    """A bar closes if one is open and an operand stands before it. Others stay as signs."""
    done: list[Node] = []
    openings: list[int] = []
    for node in _with_double_bars(nodes):
        follows_operand = done and done[-1].sign in (None, "!", "′")
        if node.sign in _BARS and openings and follows_operand and done[openings[-1]] == node:
            start = openings.pop()
            done[start:] = [_group(2 * node.text, done[start + 1 :])]
        else:
            openings += [len(done)] * (node.sign in _BARS)
            done.append(node)
    return done


def _with_double_bars(nodes: list[Node]) -> list[Node]:
    """Many type ||x|| for a norm, and Word draws one with the sign for "parallel"."""
    marks = "".join(node.sign if node.sign in ("|", "∥") else "x" for node in nodes)
    done = list(nodes)
    norms = regex.finditer(r"(?<!\|x*)(\|\|)x+(\|\|)|(?<=^|x)(∥)x+(∥)", marks)
    for found in reversed(list(norms)):
        if found[3] and found.start() and nodes[found.start() - 1].kind is not Kind.SIGN:
            continue
        for group in (2, 1) if found[1] else (4, 3):
            done[slice(*found.span(group))] = [Node(Kind.SIGN, "‖")]
    return done


def _with_scripts(nodes: list[Node]) -> Row:
    done: list[Node] = []
    for node in nodes:
        if node.kind is Kind.SCRIPTS and not node.has_scripts:
            continue
        if node.kind is Kind.SCRIPTS and done and _takes(done[-1], node):
            base = done.pop()
            node = replace(base, below=base.below or node.below, above=base.above or node.above)
        done.append(node)
    return tuple(done)


def _takes(base: Node, scripts: Node) -> bool:
    """Scripts with no base of their own may belong to what follows, as an isotope's do."""
    is_taken = (base.below and scripts.below) or base.above
    return not is_taken and not (scripts.text and base.kind in (Kind.SIGN, Kind.NUMBER))
