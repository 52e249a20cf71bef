import pytest

from tests.support import books
from tests.support.planning import said

HALF = "<math><mfrac><mi>x</mi><mn>2</mn></mfrac></math>"
NOTICE = "an equation that I cannot read"


@pytest.mark.parametrize(
    "markup",
    [
        HALF,
        '<m:math alttext="x"><m:mfrac><m:mi>x</m:mi><m:mn>2</m:mn></m:mfrac></m:math>',
        r'<math alttext="\frac{x}{2}"><apply><divide/><ci>x</ci><cn>2</cn></apply></math>',
        f'<span class="katex"><span>{HALF}</span><span class="katex-html">2x</span></span>',
        rf'<span class="mwe-math-element"><span hidden>{HALF}</span><img alt="\frac x2"></span>',
        r'<span class="MathJax_Preview">x2</span><span class="MathJax">x2</span>'
        r'<script type="math/tex">\frac{x}{2}</script>',
        f"<mjx-container><svg></svg>{HALF}</mjx-container>",
        r'<img src="a.png" alt="\frac{x}{2}">',
        r'<span class="math inline">\(\frac{x}{2}\)</span>',
        r'$\frac{x}{2}$<script src="mathjax.js"></script>',
    ],
)
def test_a_page_says_each_equation_once(read, markup):
    book = read("a.html", f"<p>Take {markup} of it.</p>")
    assert said(book.text) == "Take x over two of it."
    assert not book.left_out


@pytest.mark.parametrize(
    "markup",
    [
        '<img class="math" src="a.png">',
        '<img src="a.gif" alt="eq. 15">',
        "<math><apply><ci>x</ci></apply></math>",
    ],
)
def test_an_equation_without_a_source_is_announced_and_listed(read, markup):
    book = read("a.html", f"<p>Take {markup} of it.</p>")
    assert said(book.text) == f"Take {NOTICE} of it."
    assert [each.reason for each in book.left_out] == ["equation"]


@pytest.mark.parametrize(
    ("markup", "spoken"),
    [
        ("<i>x</i><sup>2</sup>", "x squared"),
        ("kg/m<sup>3</sup>", "kilograms per cubic metre"),
        ("10<sup>-3</sup>", "ten to the power minus three"),
        ("H<sub>2</sub>O", "H two O"),
        ("1<sup>1</sup>/<sub>2</sub>", "one and a half"),
        ("$19<sup>99</sup>", "nineteen dollars ninety nine cents"),
        ("1<sup>st</sup>", "first"),
        ("x<sub>i</sub><sup>2</sup>", "x sub i squared"),
        ("e<sup>x<sup>2</sup></sup>", "e to the power x squared, end of power"),
        ("SO<sub>4</sub><sup>2−</sup>", "S O four two minus"),
        ("towns<sup>2</sup>", "towns"),
        ("towns<sup>a</sup>", "towns"),
        ("<math><mn>2</mn><mn>5</mn></math>", "twenty five"),
        ("$x$", "dollars x dollars"),
        ("2<math><mi>y</mi></math>3", "two y three"),
    ],
)
def test_superscripts_and_subscripts_keep_their_meaning(read, markup, spoken):
    assert said(read("a.html", f"<p>Take {markup} now.</p>").text) == f"Take {spoken} now."


def run(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("omml", "spoken"),
    [
        (f"<m:f><m:num>{run('x')}</m:num><m:den>{run('2')}</m:den></m:f>", "x over two"),
        (f"<m:rad><m:deg>{run('3')}</m:deg><m:e>{run('x')}</m:e></m:rad>", "the cube root of x"),
        (
            f"<m:nary><m:sub>{run('0')}</m:sub><m:sup>{run('π')}</m:sup>"
            f"<m:e>{run('x')}</m:e></m:nary>",
            "the integral from zero to pi of x",
        ),
        (f"{run('x')}<w:del>{run('y')}</w:del>", "x"),
        (run("x=y") + run("     ") + run("z=2"), "x equals y, z equals two"),
        (run("x\uf0b1"), NOTICE),
    ],
)
def test_words_equations_are_said(read, omml, spoken):
    body = f'<w:p><m:oMath xmlns:m="math">{omml}</m:oMath></w:p>'
    assert said(read("a.docx", books.docx_of(body)).text) == spoken


def test_a_mathtype_object_is_announced_and_listed(read):
    body = '<w:p><w:r><w:object><w:OLEObject ProgID="Equation.3"/></w:object></w:r></w:p>'
    book = read("a.docx", books.docx_of(body))
    assert said(book.text) == NOTICE
    assert ("equation", "An object of Equation.3") in [(e.reason, e.text) for e in book.left_out]


def test_opendocuments_formulas_are_said(read):
    assert said(read("a.odt", books.odt(f"<t:p>Take {HALF}</t:p>")).text) == "Take x over two"


def test_an_opendocument_table_names_its_columns_and_keeps_its_equations(read):
    def row(*cells):
        inner = "".join(f"<t:table-cell><t:p>{cell}</t:p></t:table-cell>" for cell in cells)
        return f"<t:table-row>{inner}</t:table-row>"

    head = f"<t:table-header-rows>{row('Part', HALF)}</t:table-header-rows>"
    book = read("a.odt", books.odt(f"<t:table>{head}{row('Left', HALF)}</t:table>"))
    assert said(book.text) == "Part: Left; x over two: x over two."
