"""What lies among the ratings is never pooled, joined or dropped on a guess."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same_comparisons, assert_same_tables, doubts, offers

import readerlab


def by_reader(table, name="{}.csv"):
    return {name.format(r): own.drop(columns="reader") for r, own in table.groupby("reader")}


def test_a_copy_is_no_further_reader(grades, folder):
    files = by_reader(grades.replace({"reader": {"R1": "Khan", "R2": "Lee", "R3": "Evans"}}))
    source = folder({**files, "Khan (1).csv": files["Khan.csv"]})
    assert {"ignore": "Khan (1).csv"} in offers(source)
    assert_same_comparisons(source, grades, ignore="Khan (1).csv")


def test_a_sheet_of_practice_is_not_pooled(grades, folder):
    practice = grades.assign(case="T" + grades["case"], score=grades["score"].iloc[::-1].array)
    source = folder({"a.xlsx": {"Training": practice, "Main study": grades}})
    assert {"ignore": "Training"} in offers(source)
    assert_same_comparisons(source, grades, ignore="Training")


def test_an_example_row_is_no_case(grades, folder):
    files = by_reader(grades)
    example = pd.DataFrame({"case": ["Example"], "modality": ["FBP"], "score": [3]})
    source = folder({name: pd.concat([example, own]) for name, own in files.items()})
    assert {"ignore": "Example"} in offers(source)
    result = assert_same_comparisons(source, grades, ignore="Example")
    assert "3 readings of 'Example'" in " ".join(result.reading)


def test_patients_numbered_anew_are_not_paired(grades, folder):
    number = grades["case"].str[1:].astype(int)
    table = grades.assign(Age=30 + number * np.where(grades["modality"] == "IR", 3, 2))
    files = {f"{name}.csv": own.drop(columns="modality") for name, own in table.groupby("modality")}
    assert "same patient" in doubts(folder(files))[0].question


def test_a_blinding_code_is_not_taken_for_a_patients_number(roc, folder):
    truth = roc.drop_duplicates("case")
    codes = np.random.default_rng(0).permutation(len(truth)) + 1
    images = dict(zip(truth["case"], (f"IMG_{code:03}" for code in codes), strict=True))
    patients = truth["case"].str[1:].astype(int)
    source = folder(
        {
            "ratings.csv": roc.assign(image=roc["case"].map(images)).drop(
                columns=["case", "truth"]
            ),
            "truth.csv": pd.DataFrame({"patient": patients, "truth": truth["truth"]}),
        }
    )
    assert "blinding code" in doubts(source)[0].question
    folder(
        {"unblinding.csv": pd.DataFrame({"image": truth["case"].map(images), "patient": patients})}
    )
    assert_same_comparisons(source, roc)


@pytest.mark.parametrize("name", ["Average", "MinIP", "Perceived SNR", "Max"])
def test_scores_under_a_heading_that_sounds_like_clutter(grades, name):
    wide = grades.pivot(index=["reader", "case"], columns="modality", values="score").reset_index()
    wide[name] = np.random.default_rng(0).integers(2, 6, len(wide))
    assert {"ignore": name} in offers(wide)


def test_a_measurement_is_no_criterion(grades):
    table = grades.rename(columns={"score": "Sharpness"})
    noise = np.random.default_rng(0).integers(8, 16, len(table))
    assert {"ignore": "Noise"} in offers(table.assign(Contrast=table["Sharpness"], Noise=noise))


@pytest.mark.parametrize("name", ["Average IP", "Median filter", "Mean", "Total variation"])
def test_a_condition_may_sound_like_a_sum(grades, save, name):
    table = grades.replace({"modality": {"IR": name}}).sort_values("modality")
    assert_same_comparisons(save(table), grades)


def test_what_is_ignored_reaches_no_analysis(grades):
    table = grades.assign(patient=grades["case"].str[1:].astype(int) // 2)
    result = readerlab.vgr(table, ignore="patient")
    assert_same_tables(result, readerlab.vgr(grades))
    assert_same_tables(readerlab.vgr(table, mapping=result.mapping), result)


def test_ignore_takes_nothing_that_is_spelt_alike(grades, folder):
    doses = grades.replace({"modality": {"FBP": "15 mGy", "IR": "3 mGy"}})
    files = {f"{name}.csv": own.drop(columns="modality") for name, own in doses.groupby("modality")}
    source = folder({**files, "1.5 mGy.csv": files["3 mGy.csv"].iloc[::-1].assign(score=1)})
    assert_same_comparisons(source, grades, ignore="1.5 mGy")


@pytest.mark.parametrize("names", [("JW", "KZ", "NQ"), ("Khan", "Lee", "Evans")])
def test_a_reader_who_never_changes_their_mind_is_not_dropped(grades, folder, names):
    table = grades.replace({"reader": dict(zip(("R1", "R2", "R3"), names, strict=True))})
    wide = table.pivot(index=["modality", "case"], columns="reader", values="score")
    wide[names[0]] = wide.groupby("case")[names[0]].transform("first")
    source = folder({f"{name}.csv": wide.loc[name].reset_index() for name in ("FBP", "IR")})
    assert {"ignore": names[0]} in offers(source)


def test_scores_that_happen_to_count_the_rows():
    scores = np.random.default_rng(0).integers(1, 6, (4, 12))
    scores[:, 5] = (1, 2, 3, 4)
    form = pd.DataFrame(scores, columns=[letter * 3 for letter in "abcdefghijkl"])
    form.insert(0, "reader", ["R1", "R2", "R3", "R4"])
    assert "48 scores" in readerlab.analyze(form).reading[0]
    assert {"ignore": "zork"} in offers(form.assign(zork=[1, 2, 3, 4]))


def test_a_running_number_is_no_case(grades):
    one = grades[grades["modality"] == "IR"].sort_values("reader").iloc[:-3]
    table = pd.DataFrame({"Zork": one["reader"].str[1].astype(int), "Blip": "z" + one["case"]})
    table = table.assign(score=one["score"], No=np.arange(len(one)) + 1)
    assert "16 cases from column 'Blip'" in readerlab.analyze(table, reader="Zork").reading[0]
    assert {"reader": "Zork"} in offers(table)


def test_a_truth_among_columns_of_calls_is_no_condition(roc):
    calls = roc[roc["reader"] != "R3"].assign(score=lambda table: (table["score"] > 50) + 0)
    wide = calls.pivot(index=["reader", "case", "truth"], columns="modality", values="score")
    wide = wide.reset_index().rename(columns={"truth": "zork"}).groupby("reader").head(10)
    assert {"truth": "zork"} in offers(wide.assign(zork=[0, 1] * 10))


def test_a_key_does_not_stand_in_for_unreadable_ratings(roc, folder):
    rows = roc[["reader", "case", "score", "score"]].to_csv(index=False, header=False)
    key = roc.drop_duplicates("case")[["case", "truth"]].set_axis(["zork", "blip"], axis=1)
    with pytest.raises(readerlab.RatingsError, match="more than one column headed 'c'"):
        readerlab.analyze(folder({"x.csv": "a,b,c,c\n" + rows, "y.csv": key}))
