"""The rules, their table of evidence and the languages' cues fit together."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import ROOT
from tests.support.planning import said
from tests.support.signals import in_pieces
from vaak.text.languages import languages
from vaak.text.mapped import MappedText
from vaak.text.normalize import spoken_form
from vaak.text.reading.choice import evidence, explanation
from vaak.text.reading.memory import Memory
from vaak.text.reading.rule import Rules
from vaak.text.reading.rules import GUESSES, LITERAL

FILES = sorted((ROOT / "app/vaak/text/reading").glob("*.py"))
SOURCE = "".join(path.read_text() for path in FILES)
PLACES = ("after", "before", "is", "numbered", "subject", "near", "ahead", "topic")
GIVEN_BY_THE_WORDING = {"scale", "unit", "currency", "month", "percent", "plural", "figure"}


def test_every_weight_can_count():
    cues = GIVEN_BY_THE_WORDING.union(*(each.cues for each in languages().values()))
    known = {f"{place} {cue}" for place in PLACES for cue in cues}
    known |= {f"follows {kind}" for kind in evidence()}
    for kind, table in evidence().items():
        assert re.search(rf'def {kind}\(|"{kind}"', SOURCE), kind
        unknown = [c for c in table.clues if c not in known and f'"{c}"' not in SOURCE]
        assert not unknown, f"[{kind}] has clues that are not a place and a language's cue"
        assert [f for f in table.facts if f"{f.replace(' ', '_')}=" not in SOURCE] == [], kind


def test_every_rule_is_listed():
    tables = [*GUESSES.values(), *LITERAL.values()]
    listed = {rule.say.__name__ for table in tables for rule in table.rules}
    written = set(re.findall(r"^@rule\(.*?^def (\w+)", SOURCE, re.MULTILINE | re.DOTALL))
    assert written == listed, "Add it to text/reading/rules.py"


def test_rules_hold_no_words_of_any_language():
    rules = {rule for table in (GUESSES, LITERAL) for each in table.values() for rule in each.rules}
    listed = r"  # .*|«\w+»|\\p\{\w+\}|\(\?P[<=]\w+|\\[a-zA-Z]|\[[^]]*\]"
    for rule in rules:
        if "September" not in rule.pattern:  # CLDR's names of months.
            literal = re.sub(listed, " ", rule.pattern)
            is_a_list_of_endings = rule.say.__name__ in ("host", "file_name")
            assert is_a_list_of_endings or not re.findall("[a-z]{3}", literal), rule.say.__name__
    for path in FILES:
        tree = ast.parse(path.read_text())
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        strings = [
            n for n in ast.walk(tree) if isinstance(n, ast.Constant) and id(n) not in docstrings
        ]
        letters = [c for node in strings for c in str(node.value) if c.isalpha() and c > "\u0900"]
        assert letters == [], path.name


def test_the_order_of_the_rules_decides_nothing(monkeypatch):
    lines = (ROOT / "tests/text/readings.tsv").read_text().splitlines()[1:]
    cases = [line.split("\t")[:2] for line in lines]

    def readings():
        written = [(MappedText.as_written(text), languages()[code]) for code, text in cases]
        return [spoken_form(text, language, Memory()).text for text, language in written]

    forwards = readings()
    for opening, rules in GUESSES.items():
        monkeypatch.setitem(GUESSES, opening, Rules(*reversed(rules.rules)))
    assert readings() == forwards


def test_a_choice_tells_its_reasons():
    memory = Memory(choices=[])
    spoken_form(MappedText.as_written("The PIN is 7305."), languages()["en"], memory)
    first, reasons, *others = explanation(memory.choices[-1]).splitlines()[1:]
    assert first == "  * code: 'seven three zero five'"
    assert "is code +15" in reasons
    assert others[0] == "  - as written: 'seven thousand three hundred and five'"


CLAUSES = {
    "en": [
        *("Your OTP is", "As you asked", "the booking number", "I repeat", "the balance is"),
        *("7305", "1999", "125450", "2-4", "186/5", "Rs 52.30 Cr", "9m", "4:15", "15 March"),
        *("Class IX", "no. 3", "people", "is your code", "at stumps", "Lake Dr.", "the total"),
    ],
    "hi": [
        *("आपका ओटीपी है", "जैसा आपने कहा", "फिर से सुनिए", "बकाया राशि", "7305", "1999", "4-6"),
        *("3:16", "-5", "से हार गई", "लोग", "सुबह", "10.30", "iPhone", "6s", "पर कॉल करें"),
    ],
}


@pytest.mark.parametrize("code", CLAUSES)
@settings(max_examples=300)
@given(data=st.data())
def test_live_text_is_read_as_whole_text_is_though_its_first_clause_leaves_early(code, data):
    part = st.tuples(st.sampled_from(CLAUSES[code]), st.sampled_from([" ", " ", ", ", ": ", ". "]))
    text = "".join(words + gap for words, gap in data.draw(st.lists(part, min_size=2, max_size=7)))
    pieces = list(data.draw(in_pieces(text)))

    def words(source):
        return re.findall(r"[^\s,.:।]+", said(source, code, is_asked=True, chunk_size=1000))

    assert words(pieces) == words(text), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Your balance for today is: 4829.", "four thousand"),
        ("Your bill is ready.\n- Late fee: ₹590\n- Tax: ₹40", "forty rupees"),
        ("Aapka bill aa gaya hai.\n- Late fee: ₹590", "पाँच सौ नब्बे"),
    ],
)
def test_a_label_or_the_rest_of_a_sentence_keeps_the_language_of_its_numbers(text, expected):
    assert expected in said(text, "hi")
    assert expected in said(list(text), "hi")


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Vivo और Poco के दाम घट गए हैं।", "Vivo और Poco के दाम घट गए हैं।"),
        ("AAP KE LIYE YE OTP HAI", "आप के लिए ये ओ टी पी है"),
        ("Do ghante mai aao, mai ghar hoon", "दो घंटे में आओ, मैं घर हूँ"),
    ],
)
def test_latin_letters_on_a_hindi_voice(text, spoken):
    assert said(text, "hi", model="kokoro") == spoken
