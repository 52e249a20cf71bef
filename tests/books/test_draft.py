from vaak.books.book import Omission, Reason
from vaak.books.draft import Draft


def test_an_equation_is_not_escaped_as_the_words_around_it_are():
    draft = Draft()
    draft.write("So $5 is ")
    draft.equation("x_1^2")
    draft.write(".")
    assert draft.finish() == r"So \$5 is $x_1^2$."


def test_an_equation_that_cannot_be_read_is_listed_where_it_stood():
    draft = Draft()
    draft.equation("a+b")
    draft.write(" and ")
    draft.unread_equation(Omission(Reason.EQUATION, "x y z", page=3))
    text = draft.finish()
    (omission,) = draft.left_out
    assert text[omission.span[0] :] == r"$\unreadable$"
