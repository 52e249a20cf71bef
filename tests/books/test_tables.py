from vaak.books.tables import Cell, worded


def row(*texts, is_header=False):
    return [Cell(text, is_header) for text in texts]


def test_each_value_follows_its_columns_name():
    rows = [row("Crop", "State", "Remark", is_header=True), row("Rice", "Assam", "")]
    assert worded(rows) == ["Remark.", "Crop: Rice; State: Assam."]


def test_words_over_figures_are_names_though_nothing_marks_them():
    rows = [row("", "Boys", "Girls"), row("Pune", "4", "5"), row("Agra", "6", "7")]
    assert worded(rows) == ["Pune; Boys: 4; Girls: 5.", "Agra; Boys: 6; Girls: 7."]


def test_labels_with_their_values_have_no_names():
    rows = [row("Name", "Asha"), row("Age", "31"), row("Ward", "7")]
    assert worded(rows) == ["Name; Asha.", "Age; 31.", "Ward; 7."]


def test_spans_keep_values_under_their_own_names():
    rows = [
        [Cell("Harvest", True, columns=3)],
        [Cell("State", True, rows=2), Cell("Tonnes", True, columns=2)],
        row("Rice", "Wheat", is_header=True),
        [Cell("Bihar", rows=2), Cell("1"), Cell("2")],
        row("3", "4"),
    ]
    assert worded(rows) == [
        "Harvest.",
        "State: Bihar; Tonnes, Rice: 1; Wheat: 2.",
        "State: Bihar; Tonnes, Rice: 3; Wheat: 4.",
    ]
