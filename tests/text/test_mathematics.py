import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.planning import left_out, said, texts
from vaak.text.markup.latex import equations
from vaak.text.maths.nodes import UnreadableEquation
from vaak.text.maths.speech import spoken_equation
from vaak.text.maths.vocabulary import vocabulary
from vaak.text.reading.wording import wording

NOTICE = "an equation that I cannot read"
ENGLISH = {
    "$k_{c1} + p_{B2}$": "k sub c one plus p sub B two",
    r"$x = y \hspace{0.5in} z = 2\hspace{1pt}y$": "x equals y, z equals two y",
    r"$x = y \;\;\; z = \quad 2$": "x equals y, z equals two",
    r"Take \\(f(x)\\), \\(\nabla x\_i\\) or \\[ x^2 \\] now.": (
        "Take f of x, del x sub i or x squared now."
    ),
    r"$\begin{matrix} x = 0 & \quad & \end{matrix}$": "x equals zero",
    r"$\begin{matrix} x = 1 & \\ y = 3 & \end{matrix}$": "x equals one; y equals three",
    "(x / y)² = x² / y²": "(x divided by y) squared equals x squared divided by y squared",
    "Use I/O and/or x/y, as v = d/t.": "Use I O and or x slash y, as v equals d divided by t.",
    "So dJ/da is small.": "So D J by D A is small.",
    "It is 8 J/kg at 50 rev/s.": "It is eight joules per kilogram at fifty revolutions per second.",
    "It is 90 beats/min.": "It is ninety beats per minute.",
    "Take (the sum) / m now.": "Take (the sum) divided by m now.",
    "+AB*C": "plus A B times C",
    "+A*BC": "plus A times B C",
    "AB+C* or *+ABC": "A B plus C times or times plus A B C",
    "rear = size -1": "rear equals size minus one",
    "He walk[ed] to q[front] and b[i].": "He walked to q front and b i.",
    "A ∩ B ⊂ A ∪ B": "A intersection B is a subset of A union B",
    "13.1B Classification": "thirteen point one B Classification",
    "It has velocity v. Hence it moves.": "It has velocity v. Hence it moves.",
    "Take mᵢ, (m<sub>i</sub>) and (m$_{i}$).": "Take m sub i, (m sub i) and (m sub i).",
    "Machinery Account Dr. Cr.": "Machinery Account debit credit.",
    "Cash A/c Dr. 5000": "Cash account debit five thousand",
    r"$\frac{x}{y}+z$": "x over y, plus z",
    r"$\frac{x}{y+z}$": "the fraction x, over y plus z, end of fraction",
    r"$\sqrt{x}+1$": "the square root of x, plus one",
    r"$\sqrt{x+1}$": "the square root of x plus one, end of root",
    r"$2^n+1$": "two to the power n, plus one",
    r"$2^{n+1}$": "two to the power n plus one, end of power",
    r"$2\frac{1}{2}$": "two and a half",
    r"$n(n+1)$": "n times open bracket, n plus one, close bracket",
    r"\(f'(x) \le |x|\)": "f prime of x is less than or equal to mod x",
    r"$\sum_{i=1}^n i$": "the sum from i equals one to n of i",
    r"\[ \int_0^\infty x\,dx \]": "the integral from zero to infinity of x d x",
    r"$\lim_{h \to 0} h$": "the limit as h tends to zero of h",
    r"$\frac{dy}{dx} = \sin^2\theta$": "d y by d x equals sine squared theta",
    r"$\begin{vmatrix}1&2\\3&4\end{vmatrix}$": (
        "the two by two determinant; row one, one, two; row two, three, four; end of determinant"
    ),
    r"$\begin{cases} 1 & \text{if $x>0$} \\ 0 & \text{else} \end{cases}$": (
        "case one, one, if x is greater than zero; case two, zero, else; end of cases"
    ),
    "$$\n\\begin{aligned} x &= y \\\\\n &= 2 \\end{aligned}\n$$": "x equals y; equals two",
    "```math\nx = 1\n```": "x equals one",
    r"$\{x \mid x \in B\}$": "the set x, such that x belongs to B, end of set",
    r"$r < R$": "r is less than capital R",
    r"$9.8\,\mathrm{m/s^2}$": "nine point eight metres per second squared",
    r"$\ce{2H2 + O2 -> 2H2O}$": "two H two plus O two gives two H two O",
    "So $PV = nRT$, and $5$.": "So P V equals n R T, and five.",
    "It is 5 kg/m³ or 3 ms⁻¹.": "It is five kilograms per cubic metre or three metres per second.",
    "Take x/y² of Fe₂O₃.": "Take x divided by y squared of F E two O three.",
    "10<sup>-3</sup> of $19<sup>99</sup>": (
        "ten to the power minus three of nineteen dollars ninety nine cents"
    ),
}


@pytest.mark.parametrize(("written", "spoken"), ENGLISH.items())
def test_an_equation_is_said_whole_or_live(written, spoken):
    assert said(written) == spoken
    assert said(list(written)) == spoken


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        (r"$x^2 < 5$", "एक्स का वर्ग छोटा है पाँच से"),
        (r"$\sqrt{x+1}$", "वर्गमूल एक्स प्लस एक, मूल समाप्त"),
        (r"$\sum_{i=1}^n i$", "आई बराबर एक से एन तक योग, आई"),
    ],
)
def test_hindi_has_its_own_words_and_order(written, spoken):
    assert said(written, "hi", is_asked=True) == spoken


def test_another_language_has_its_own_arithmetic_and_english_terms():
    assert said(r"$1 + \sqrt{2}$", "mr", is_asked=True) == "एक अधिक the square root of दोन"


def test_hindi_has_a_word_for_all_that_english_has():
    english, hindi = (dataclasses.asdict(vocabulary(code)) for code in ("en", "hi"))
    for table in english.keys() - {"languages", "greek"}:
        assert hindi[table].keys() == english[table].keys()


@pytest.mark.parametrize(
    "prices",
    ["$5 and $10", "$5-$10", "$5 + $3 = $8", "$5/kg, $6/kg", "5$ or 6$", "$5 or 6$", "$5,$6"],
)
def test_prices_are_not_equations(prices):
    assert not equations().search(prices)
    assert said(prices).endswith(("dollars", "kilogram"))


@pytest.mark.parametrize(
    "latex", [r"\frac{a}", "x^{", r"\def\a{\a\a}\a", "\\sqrt{" * 400 + "}" * 400]
)
def test_a_broken_equation_is_announced_and_listed(latex):
    text = f"So ${latex}$ holds."
    assert said(text) == f"So {NOTICE} holds."
    assert left_out(text) == [(latex, "equation")]


def test_a_long_equation_is_cut_at_its_pauses():
    parts = texts("$" + "+".join([r"\frac{x+1}{y+2}"] * 20) + "$")
    assert len(parts) > 1
    assert all(part.endswith((",", "fraction")) for part in parts)


COMMANDS = r"""\frac \sqrt \sum \lim \sin \bar \text \ce \not \left \right \\ \begin{cases}
    \end{cases} \mathrm \to \{ \} {} {x} {2} \quad"""
PIECES = [*COMMANDS.split(), *"{}()[]|^_&xfdA12.,=+-<'/:²₂क°"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9), st.sampled_from(["en", "hi", "ta"]))
def test_any_latex_is_said_or_refused(pieces, language):
    try:
        words = spoken_equation(" ".join(pieces), wording(language))
    except UnreadableEquation:
        return
    assert "\\" not in words
