"""A file as people really save it gives the clean file's result."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from support import assert_same_tables, note, refuses

import readerlab


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


SPELLINGS = {
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "bars": lambda t: csv(t, sep="|"),
    "all quoted": lambda t: csv(t, quoting=1),
    "windows line ends": lambda t: csv(t).replace("\n", "\r\n"),
    "old mac line ends": lambda t: csv(t).replace("\n", "\r"),
    "title rows": lambda t: "Reader study, 2026\nReader: all\n\n" + csv(t),
    "padded title": lambda t: "Case;;;;\n;;;;\n" + csv(t, sep=";", decimal=","),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "empty rows": lambda t: "\n\n" + csv(t).replace("\nR2,", "\n,,,,\n\nR2,") + "\n\n",
    "empty columns": lambda t: "".join(
        f",{line.replace(',', ',,', 1)},,\n" for line in csv(t).splitlines()
    ),
    "stray spaces": lambda t: csv(t).replace(",", " , ").replace("\n", "\xa0\n "),
    "header case": lambda t: csv(t.rename(columns=str.upper)),
    "synonyms": lambda t: csv(
        t.set_axis(["Observer ID", "Patient", "Treatment", "Ground truth", "Rating (z)"], axis=1)
    ),
    "yes and no": lambda t: csv(t.assign(truth=t["truth"].map({0: "No", 1: "YES"}))),
    "normal and abnormal": lambda t: csv(
        t.assign(truth=t["truth"].map({0: "normal", 1: "abnormal"}))
    ),
    "shuffled": lambda t: csv(t.sample(frac=1, random_state=0).iloc[:, ::-1]),
    "pasted together": lambda t: csv(t[:40]) + csv(t[40:]),
    "footnote": lambda t: csv(t) + "\nExported from the viewer\n",
    "row numbers": lambda t: t.to_csv(),
    "true minus signs": lambda t: csv(t).replace("-", "−"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_files(roc_table, save, spelling):
    assert_same_tables(
        readerlab.mrmc(save(SPELLINGS[spelling](roc_table))), readerlab.mrmc(roc_table)
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(roc_table, save, encoding):
    assert_same_tables(
        readerlab.mrmc(save(roc_table, encoding=encoding)), readerlab.mrmc(roc_table)
    )


def test_an_accent_late_in_a_long_file(save):
    rows = [f"{'Zoë' if i > 29_990 else 'A'},{i},{i % 2},{i % 7}" for i in range(30_000)]
    result = readerlab.mrmc(save("\n".join(["reader,case,truth,score", *rows]), encoding="cp1252"))
    assert result.tables["readers"]["reader"].tolist() == ["A", "Zoë"]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks_with_a_title_and_a_sheet_of_notes(roc_table, tmp_path, suffix):
    path = tmp_path / f"study.{suffix}"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Simulated"]}).to_excel(book, sheet_name="Notes", index=False)
        roc_table.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
    result = readerlab.mrmc(path)
    assert_same_tables(result, readerlab.mrmc(roc_table))
    assert "sheet 'Data'" in result.reading[0]
    assert "1 sheet, 'Notes'" in note(result, "sheet")


def test_old_excel_files(roc_table, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for (r, c), cell in np.ndenumerate(np.vstack([roc_table.columns, roc_table.to_numpy()])):
        sheet.write(r, c, cell)
    book.save(tmp_path / "study.xls")
    assert_same_tables(readerlab.mrmc(tmp_path / "study.xls"), readerlab.mrmc(roc_table))


def test_merged_labels_and_failed_formulas(roc_table, tmp_path):
    path = tmp_path / "study.xlsx"
    roc_table.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("A2:A17")
    book.save(path)
    assert_same_tables(readerlab.mrmc(path), readerlab.mrmc(roc_table))
    book.active["E5"] = "#DIV/0!"
    book.save(path)
    with refuses(readerlab.RatingsError, match="row 5: the score '#DIV/0!'"):
        readerlab.mrmc(path)


def test_two_sheets_of_ratings_need_a_choice(roc_table, tmp_path):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as book:
        roc_table[:48].to_excel(book, sheet_name="Pilot", index=False)
        roc_table.to_excel(book, sheet_name="Main", index=False)
    with refuses(readerlab.RatingsError, match=r"(?s)--sheet Pilot.*--sheet Main"):
        readerlab.mrmc(path)
    assert_same_tables(readerlab.mrmc(path, sheet="main"), readerlab.mrmc(roc_table))


@pytest.mark.parametrize("role", ["reader", "modality"])
def test_wide_sheets(roc_table, save, role):
    long = roc_table.drop(index=5)
    index = [name for name in long.columns if name not in (role, "score")]
    wide = long.pivot(index=index, columns=role, values="score")
    for source in (wide, save(wide.reset_index().assign(Comment="fine", Age=60))):
        assert_same_tables(readerlab.mrmc(source, wide=role), readerlab.mrmc(long))


def test_a_stray_number_column_is_not_taken_for_a_reader(grading_table):
    wide = grading_table.pivot(index=["case", "modality"], columns="reader", values="score").assign(
        b1000=80
    )
    with refuses(readerlab.RatingsError, match=r"(?s)Does 'b1000' hold.*--ignore b1000"):
        readerlab.vgr(wide, wide="reader")
    assert_same_tables(
        readerlab.vgc(wide, wide="reader", wide_columns="1,2,3,4"), readerlab.vgc(grading_table)
    )


def test_words_take_their_order_from_the_scale(grading_table, save):
    words = ["bad", "poor", "fair", "good", "Very good"]
    path = save(grading_table.assign(score=[words[s - 1].upper() for s in grading_table["score"]]))
    with refuses(readerlab.RatingsError, match=r"words have no order.*--scale"):
        readerlab.vgr(path)
    result = readerlab.vgr(path, scale=",".join(words))
    assert_same_tables(result, readerlab.vgr(grading_table), names=["comparisons", "coefficients"])
    assert result.tables["cutpoints"]["cutpoint"].iloc[-1] == "good|Very good"


def test_readings_without_a_score_are_counted(roc_table, save):
    table = roc_table.astype({"score": object})
    table.loc[[0, 20, 41, 60], "score"] = ["", "Not assessable", "N/A", "99"]
    result = readerlab.mrmc(save(table), missing="99")
    assert_same_tables(result, readerlab.mrmc(roc_table.drop(index=[0, 20, 41, 60])))
    assert "4 readings of 96" in note(result, "missing_scores")
    assert "rows 2, 22, 43 and 62" in note(result, "missing_scores")


def test_labels_stay_as_typed_and_sort_naturally(roc_table, save):
    result = readerlab.mrmc(
        save(roc_table.replace({"reader": {"Åsa": "NA"}, "modality": {"FBP": "007", "IR": "1e3"}}))
    )
    assert result.tables["readers"]["reader"].tolist()[:3] == ["NA", "R2", "R10"]
    assert set(result.tables["modalities"]["modality"]) == {"007", "1e3"}


def test_planned_repeats_use_the_first_reading(roc_table):
    again = roc_table[:10].assign(score=9.0, repeat=2)
    result = readerlab.mrmc(pd.concat([again, roc_table.assign(repeat=1)]))
    assert_same_tables(result, readerlab.mrmc(roc_table))
    assert "10 repeated readings" in note(result, "repeats")


def test_the_callers_dataframe_is_left_alone(roc_table):
    before = roc_table.copy()
    readerlab.analyze(roc_table)
    pd.testing.assert_frame_equal(roc_table, before)


@pytest.mark.parametrize(
    "extra",
    [{"Batch": lambda t: t["R1"] % 2 + 1}, {"Panel": lambda t: t["R2"]}, {"SD": lambda t: t["R3"]}],
)
def test_a_doubtful_wide_column_is_asked_about(grading_table, extra):
    wide = grading_table.pivot(
        index=["case", "modality"], columns="reader", values="score"
    ).add_prefix("R")
    with refuses(readerlab.RatingsError, match=f"(?s)'{next(iter(extra))}'.*--wide-columns"):
        readerlab.vgc(wide.assign(**extra), wide="reader")


def test_derived_wide_columns_are_no_readers(grading_table):
    wide = grading_table.pivot(index=["case", "modality"], columns="reader", values="score")
    wide.columns = [f"Score (R{reader})" for reader in wide.columns]
    result = readerlab.vgc(
        wide.assign(**{"Mean score": wide.mean(axis=1), "Consensus": 3}), wide="reader"
    )
    assert_same_tables(result, readerlab.vgc(grading_table), names=["comparisons"])


def test_a_column_per_reader_and_modality(roc_table):
    wide = roc_table.pivot(index=["case", "truth"], columns=["reader", "modality"], values="score")
    wide.columns = wide.columns.map("_".join)
    with refuses(readerlab.RatingsError, match="--wide reader_modality"):
        readerlab.mrmc(wide, wide="reader")
    assert_same_tables(readerlab.mrmc(wide, wide="reader_modality"), readerlab.mrmc(roc_table))


def test_an_ordered_categorical_brings_its_order(grading_table):
    words = pd.Categorical.from_codes(
        grading_table["score"] - 1, ["bad", "poor", "fair", "good", "best"], ordered=True
    )
    assert_same_tables(
        readerlab.vgc(grading_table.assign(score=words)),
        readerlab.vgc(grading_table),
        names=["comparisons"],
    )


def test_unusual_headings_that_need_no_option(roc_table, grading_table):
    kernels = roc_table.rename(columns={"modality": "kernel"})
    assert_same_tables(readerlab.mrmc(kernels), readerlab.mrmc(roc_table))
    wide = grading_table.pivot(index=["case", "modality"], columns="reader", values="score")
    wide = wide.add_prefix("R")
    with_site = readerlab.vgc(wide.assign(Site=wide["R1"] % 2 + 1), wide="reader", seed=0)
    assert "'Site'" in note(with_site, "unused_columns")
    assert_same_tables(with_site, readerlab.vgc(wide, wide="reader", seed=0))


def test_rows_that_are_passed_over_are_named(roc, save):
    result = readerlab.mrmc(save("Simulated study\n\n" + csv(roc) + "Read in May\n"))
    assert note(result, "title_rows").startswith("The header starts in row 3 of ratings.csv;")
    assert note(result, "skipped_rows").endswith(f"'Read in May' in row {len(roc) + 4}.")
