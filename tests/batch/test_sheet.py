"""A sheet as people save it, and cells as spreadsheets damage them."""

import pytest

from vaak.batch.cells import value_of
from vaak.batch.sheet import Sheet
from vaak.errors import BadInput

CLEAN = 'name,due date\nRenée,"5 Jan, noon"\nRavi,6 Jan\n'


def rows(data, columns=("name", "due_date")):
    data = data if isinstance(data, bytes) else data.encode()
    return list(Sheet(data, "rows.csv", columns).rows())


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(each) for each in ("utf-8-sig", "utf-16", "cp1252")),
        f"\ufeff{CLEAN}".encode("utf-16-be"),
        *(CLEAN.replace("\n", each) for each in ("\r\n", "\r", "\n\n,\n")),
        *(f"name{s}due date\nRenée{s}5 Jan, noon\nRavi{s}6 Jan" for s in ";\t|"),
        "sep=:\nname:due date\nRenée:5 Jan, noon\nRavi:6 Jan",
        f'Dues for January; all branches\n"Name"\n\n{CLEAN}',
        ' NAME , Due-Date,\n Renée , "5 Jan, noon",\nRavi,6 Jan ,\n',
        'name,due date\nRenée,"5 Jan, noon",\nRavi,6 Jan,\n',
        'note,DueDate,name\n"a\nb","5 Jan, noon",Renée\nnote,DueDate,name\n,6 Jan,Ravi',
    ],
)
def test_it_gives_the_rows_of_a_clean_sheet(saved):
    assert [(each.number, *each.cells.values(), each.fault) for each in rows(saved)] == [
        (1, "Renée", "5 Jan, noon", None),
        (2, "Ravi", "6 Jan", None),
    ]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("", "is empty"),
        ("name,due date\n,\n", "no rows"),
        ("Dues\nname;due dates\na;b", "Did you mean 'due dates'. Its columns are 'name', 'due"),
        ("name,name,due date\na,b,c", "2 columns named 'name'"),
        ('name,due date\na,b\n"c,d\ne,f\n', "line 3: a quote"),
        (b"PK\3\4\0\0", "not a CSV file"),
    ],
)
def test_what_is_wrong_with_the_file_is_named(saved, cause):
    with pytest.raises(BadInput, match=cause):
        rows(saved)


def test_a_row_whose_cells_have_slipped_and_a_total_are_not_trusted():
    found = rows("name,amount,note\nAsha,1,200.50,\nRavi,5,\nTotal,9,\n", ["name", "amount"])
    assert [bool(each.fault) for each in found] == [True, False, True]


@pytest.mark.parametrize(
    "cell",
    [
        *("", "null", "NULL", "None", "NaN", "N/A", "-", "\\N", '=""', "<NA>", "{{name}}"),
        *("9.87654E+09", "9,87654E+09", "1e+16", "#N/A", "#DIV/0!", "#NAME?", "#####", "Err:502"),
        *("9876543210.0", "1200.5000000000002", "1200,50", "1.200,50", "4111111111111110"),
        *("00-01-1900", "????", "?1,200", "Jos\ufffd", "RenÃ©e", "à¤†à¤¶à¤¾", "â‚¹500"),
    ],
)
def test_an_empty_or_damaged_cell_is_refused(cell):
    with pytest.raises(BadInput, match=r"^amount: "):
        value_of(cell, "amount")


@pytest.mark.parametrize(
    "cell", ["0", "Nan", "Na", "1,200.50", "1,20,000", "12E4", "#12", "Why?", "आशा", "São", "500.0"]
)
def test_a_sound_cell_is_kept(cell):
    assert value_of(cell, "amount") == cell


def test_a_count_of_days_is_refused_only_where_a_date_belongs():
    for column in ("date", "due_date", "DueDate", "Date of birth"):
        with pytest.raises(BadInput, match="a date that has turned into a number"):
            value_of("46402", column)
    assert value_of("46402", "mandate") == value_of("46402", "amount") == "46402"


def test_digits_that_were_guarded_from_a_spreadsheet_are_unwrapped():
    assert value_of('="00123"', "id") == value_of("'00123", "id") == "00123"


@pytest.mark.parametrize("cell", ["=B2*2", "=PROPER(A2)", "+B2*2", "@SUM(A1)", "{=A1}"])
def test_a_formula_is_refused(cell):
    with pytest.raises(BadInput, match="is a formula"):
        value_of(cell, "name")


@pytest.mark.parametrize(
    ("sheet", "is_split"),
    [
        ("name,amount,remarks\nRaj,1,200", True),
        ("name,amount,remarks\nRaj,1,200\nUma,2,500", True),
        ("name,amount,due_date,voice,branch\nRaj,1,200,15 Jan,1", True),
        ("name,amount,phone,note\nRaj,1,200,9800000000\nUma,5,9800000001,", True),
        ("name,amount,days\nRaj,500,30", False),
        ("name,amount,late_fee\nRaj,500,50\nUma,700,", False),
        ("name,amount,branch\nRaj,500,101\nUma,1500,102", False),
        ("name,instalment,amount\nRaj,3,500\nUma,4,12000", False),
        ("name;amount;remarks\nRaj;1;200", False),
    ],
)
def test_an_amount_that_a_comma_has_split_is_named(sheet, is_split):
    fault = rows(sheet, ["name", "amount"])[0].fault
    assert "split '1,200'" in fault if is_split else fault is None


def test_a_total_is_known_wherever_it_stands():
    names = ["Total", "Sub-total:", "Pune Total", "Total for Pune", "Total Gas Ltd", "Raj"]
    found = rows("no,name\n" + "".join(f"1,{each}\n" for each in names), ["name"])
    assert [bool(each.fault) for each in found] == [True] * 4 + [False] * 2


@pytest.mark.parametrize("cell", ["20270115", "2027-01-15 00:00:00", "2027-01-15T00:00:00.000Z"])
def test_an_exported_date_is_made_plain(cell):
    assert value_of(cell, "due_date") == "2027-01-15"


@pytest.mark.parametrize(
    "cell",
    [
        "31/02/2027",
        "30 Feb",
        "20270231",
        "1970-01-01",
        "Jan-27",
        "15012027",
        "2027-01-14T18:30:00Z",
    ],
)
def test_a_date_in_doubt_is_refused(cell):
    with pytest.raises(BadInput, match=r"^due_date: "):
        value_of(cell, "due_date")


@pytest.mark.parametrize(
    "cell", ["15/01/27", "01/31/2027", "29 Feb", "15-Jan-27", "Jan 2027", "5 Jan 10:00", "today"]
)
def test_an_ordinary_date_is_kept(cell):
    assert value_of(cell, "due_date") == cell


def test_only_the_name_of_an_identifier_makes_one():
    for column in ("id", "LoanID", "Account No.", "A/C No", "loan_number", "OTP", "phone2"):
        assert value_of("1,234", column) == "1234"
    for column in ("paid", "loan_amount", "account_balance", "emi_no", "amount_in_account"):
        assert value_of("1,234", column) == "1,234"
