import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.formats import blocks, delimited
from riskfront.data.spec import ReadSpec
from riskfront.data.table import read_parts, read_table, read_whole
from riskfront.errors import RiskfrontError

ROWS = "".join(f"{n},x{n % 3},{n % 2}\n" for n in range(10, 50))


def test_a_file_without_a_header_has_columns_by_position(save):
    table = read_whole(save(ROWS), ReadSpec())
    assert list(table.cells.columns) == ["column_1", "column_2", "column_3"]
    assert len(table.cells) == 40 and not table.has_header


def test_a_first_loan_with_gaps_and_a_stray_word_is_not_taken_for_a_header(save):
    assert len(read_whole(save("n/a,x1,1\n" + ROWS), ReadSpec()).cells) == 41
    assert len(read_whole(save("ten,x1,1\n" + ROWS), ReadSpec()).cells) == 41
    assert len(read_whole(save(",x1,\n" + ROWS), ReadSpec()).cells) == 41


def test_a_header_of_years_is_known_by_the_expected_name(save):
    path = save("2022,2023,default\n" + "5,6,1\n" * 5)
    assert list(read_whole(path, ReadSpec(), ["default"]).cells) == ["2022", "2023", "default"]


def test_a_table_of_words_has_a_header(save):
    table = read_table(save("column,factor\nage,personal\nincome,personal\n"))
    assert table.to_dict("list") == {"column": ["age", "income"], "factor": ["personal"] * 2}


def test_one_loan_with_many_gaps_is_still_a_loan(save):
    table = read_whole(save("a,b,c,d\n,,own,\n"), ReadSpec(), ["a", "c"])
    assert table.cells["c"].tolist() == ["own"]


def test_options_overrule_what_is_found(save):
    path = save("1;2\n3,5;4,5\n")
    table = read_table(path, ReadSpec(header_row=1, separator="semicolon"))
    assert table.to_dict("list") == {"1": [3.5], "2": [4.5]}
    assert len(read_table(save("a,b\n1,2\n"), ReadSpec(header_row=0))) == 2


def test_another_encoding_is_asked_for_and_then_read(save):
    path = save("town,n\nOrléans,1\n".encode("cp1252"))
    with pytest.raises(RiskfrontError, match="--encoding"):
        read_table(path)
    assert read_table(path, ReadSpec(encoding="cp1252"))["town"][0] == "Orléans"


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13"])
def test_an_unknown_encoding_is_refused(encoding, save):
    with pytest.raises(RiskfrontError, match="no known encoding"):
        read_table(save("a\n1\n"), ReadSpec(encoding=encoding))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("\n \n", "it is empty"),
        ("a,b,c\n", "no rows"),
        ("a,b,c\n" + ROWS + "7,x", "row 42 ends after 2 of its 3 cells"),
        ("a,b,c\n\n" + ROWS + "7,x,y,1\n", "row 43 has 4 cells, not 3"),
        ("a,b,c\n" + "1,2,5,0\n" * 9, "row 2 has '0' in column 4, which has no name"),
        ('a,b,c\n1,"x,0\n' + ROWS, "quote in row 2 is not closed"),
        ("a,b,c\n" + ROWS * 4 + '1,"x,0\n2,"y,1\n', "quote in row 162 is not closed"),
        ("a,b,a\n" + ROWS, "two different columns are named 'a'"),
        ('[{"a": 1}]', "not a table"),
        ("<!DOCTYPE html>\n<p>Not found</p>", "not a table"),
        ("a,b\n1,2\n".encode("utf-16-le"), "--encoding utf-16"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_broken_file_is_named_with_its_fault(content, message, save):
    with pytest.raises(RiskfrontError, match=f"book.csv: .*{message}"):
        read_table(save(content))


def test_a_stray_quote_inside_a_cell_is_text(save):
    assert read_table(save('a,b\n1,5" pipe\n\n2,x\n'))["b"].tolist() == ['5" pipe', "x"]


def test_a_borrower_called_total_is_a_loan(save):
    path = save("name,sector,debt\nAcme,tools,3\nBolt,cars,2\nTotal,oil,5\n")
    assert len(read_table(path)) == 3


CELLS = st.text('ab é,"\n;', max_size=6).map(lambda text: f"x{text}x")


@given(
    cells=st.lists(CELLS, min_size=1, max_size=60),
    newline=st.sampled_from(["\n", "\r\n"]),
    block=st.integers(200, 400),
)
def test_cells_and_row_numbers_survive_any_block_size(cells, newline, block, tmp_path_factory):
    buffer = io.StringIO()
    rows = [[str(number), cell, "1"] for number, cell in enumerate(cells)]
    csv.writer(buffer, lineterminator=newline).writerows([["n", "text", "y"], *rows])
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes(buffer.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK", block)
        read = pd.concat(part.cells for part in read_parts(path, ReadSpec(), ["n"]))
    assert read.to_numpy().tolist() == rows
    assert read.index.tolist() == list(range(2, len(rows) + 2))


@given(st.text('a1,;\t "\r\n.#\0é', max_size=60))
def test_any_text_is_read_or_refused_in_one_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes(text.encode())
    try:
        assert len(read_table(path)) <= len(text)
    except RiskfrontError as error:
        assert "\n" not in str(error)


def test_a_file_with_too_many_rows_is_refused_at_its_start(save, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 500)
    monkeypatch.setattr(delimited, "MAX_ROWS", 2_000)
    with pytest.raises(RiskfrontError, match="more than 2,000 rows"):
        next(read_parts(save("a,b,c\n" + ROWS * 500), ReadSpec()))
    assert len(read_table(save("a,b,c\n" + ROWS * 50))) == 2_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n" + ROWS * 4 + f"1,{'x' * 40_000},0\n", "32,767 characters in a cell"),
        ("x" * 1_100_000, "characters in a line"),
        (",".join(f"c{n}" for n in range(2_001)) + "\n" + "1," * 2_000 + "1\n", "2,000 columns"),
        ("a" + "," * 20_000 + "\n1\n", "16,384 columns"),
    ],
    ids=["cell", "line", "columns", "empty columns"],
)
def test_a_limit_is_named(content, message, save):
    with pytest.raises(RiskfrontError, match=message):
        read_table(save(content))
