"""The files that users bring, and how their entries match."""

import json

import pytest

from vaak.dictionaries.entries import MOST_ENTRIES, Entry, lexicon_of
from vaak.dictionaries.pls import write_pls
from vaak.dictionaries.reading import read_entries
from vaak.errors import BadInput
from vaak.text.mapped import MappedText

PLS = """
<?xml version="1.0" encoding="UTF-8"?>
<lexicon version="1.0" xmlns="http://www.w3.org/2005/01/pronunciation-lexicon" alphabet="ipa">
  <meta name="author" content="us"/>
  <lexeme><grapheme>Thane</grapheme><grapheme>Thana</grapheme><phoneme>/'tɑ:neɪ/</phoneme></lexeme>
  <lexeme><grapheme>R&amp;D</grapheme><alias>rand</alias><alias prefer="true">R and
    D</alias></lexeme>
  <lexeme><grapheme>Acme</grapheme><phoneme alphabet="x-cmu">AE1 K M AH0</phoneme></lexeme>
  <lexeme><grapheme>Acme</grapheme><alias>second</alias></lexeme>
</lexicon>"""
IN_PLS = {"Thane": "/ˈtɑːneɪ/", "Thana": "/ˈtɑːneɪ/", "R&D": "R and D", "Acme": "/ˈækmə/"}
RULE = {"string_to_replace": "Pune", "type": "phoneme", "phoneme": "ˈpuːne", "alphabet": "ipa"}


def read(content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    entries = read_entries(text if isinstance(text, bytes) else text.encode(), "It")
    return {each.written: each.as_pronunciation for each in entries}


@pytest.mark.parametrize(
    "data",
    [PLS, PLS.strip().encode("utf-8-sig"), PLS.strip().replace("-8", "-16").encode("utf-16")],
)
def test_pls(data):
    assert read(data) == IN_PLS


def test_pls_that_is_written_reads_the_same():
    assert read(write_pls(read_entries(PLS.encode(), "It"))) == IN_PLS


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# Ours\r\nPune = old\r\nPune = /ˈpuːne/\r\n",
        {"Pune": "/ˈpuːne/"},
        {"pronunciations": {"mr-IN": {"Pune": "/ˈpuːne/"}}},
        {"name": "ours", "rules": [RULE | {"case_sensitive": None}]},
        [RULE],
        [{"text": "Pune", "pronunciation": "<<ˈ|p|uː|n|e>>"}],
        {"items": [{"text": "Pune", "alias": "<<ˈ|p|uː|n|e>>"}]},
    ],
)
def test_each_form(content):
    assert read(content) == {"Pune": "/ˈpuːne/"}


def test_lines_may_begin_with_a_sign():
    assert read("<3 = love") | read("[sic] = so") == {"<3": "love", "[sic]": "so"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a = b\nc,d", "line 2"),
        ('{"a": "b",}', "not valid JSON"),
        ('// Ours\n{"a": "b"}', "not valid JSON"),
        ('```json\n{"a": "b"}\n```', "not valid JSON"),
        ([{"pronunciation": "b"}], r"items\[0\]: text"),
        ({"a": 1}, "The entry 'a'"),
        ({"a": "\ud800"}, "The entry 'a'"),
        ({"a": "b\x01"}, "control character"),
        ({"xx-IN": {"a": "b"}}, "not known"),
        ([RULE, RULE | {"string_to_replace": " "}], r"rules\[1\].*blank"),
        ([RULE | {"alphabet": "x-sampa"}], "x-sampa"),
        ([RULE | {"alphabet": "cmu-arpabet", "phoneme": "P UU1"}], "UU1"),
        ([RULE | {"word_boundaries": False}], "whole words"),
        ([{"text": "a", "alias": "<<ə>> street"}], "not both"),
        (PLS[:-5], "not valid PLS"),
        (PLS.replace("<alias>second</alias>", ""), "lexeme 4"),
        ('<!DOCTYPE lexicon [<!ENTITY a "b">]><lexicon/>', "DOCTYPE"),
    ],
)
def test_what_is_wrong_is_named(content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


def test_the_most_entries():
    lines = "".join(f"w{number} = x\n" for number in range(MOST_ENTRIES))
    assert len(read(lines)) == MOST_ENTRIES
    with pytest.raises(BadInput, match="50,000"):
        read(f"{lines}more = x")


@pytest.mark.parametrize(
    ("written", "fields", "expected"),
    [
        ("cat", {}, "x x x cats"),
        ("CAT", {}, "cat Cat x cats"),
        ("CAT", {"case": "any"}, "x x x cats"),
        ("cat", {"case": "exact"}, "x Cat CAT cats"),
        ("cat", {"case": "sentence"}, "x x CAT cats"),
        ("at", {"case": "exact", "whole_words": False}, "cx Cx CAT cxs"),
    ],
)
def test_how_an_entry_matches(written, fields, expected):
    other = Entry(written="ts", spoken="never")
    lexicon = lexicon_of([Entry(written=written, spoken="x", **fields), other])
    assert lexicon.apply(MappedText.as_written("cat Cat CAT cats"), print).text == expected
