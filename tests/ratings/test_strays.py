"""What lies among the ratings is never pooled, joined or dropped on a guess."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same_comparisons, assert_same_tables, doubts, offers, refuses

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
    with refuses(readerlab.RatingsError, match="more than one column headed 'c'"):
        readerlab.analyze(folder({"x.csv": "a,b,c,c\n" + rows, "y.csv": key}))


def test_a_subtotal_takes_no_readings_with_it(save):
    rng = np.random.default_rng(0)
    names = ["Adler", "Berg", "Costa", "Diaz", "Evans", "Fox", "Gupta", "Hale"]
    index = pd.MultiIndex.from_product([names, [f"c{n}" for n in range(10)], ["FBP", "IR"]])
    table = index.to_frame(index=False, name=["reader", "case", "modality"])
    table["score"] = rng.integers(1, 6, len(table))
    blocks = (own.to_csv(index=False, header=False) for _, own in table.groupby("reader"))
    text = "reader,case,modality,score\n" + "".join(f"{each}Mean,,,3.15\n" for each in blocks)
    assert_same_comparisons(save(text), table)
    organs = "case,R1,R2\nliver,1,2\nlung,3,3\naorta,4,5\nMean,2.7,3.3\nheart,2,1\nbrain,5,4\n"
    assert "Read 10 scores" in readerlab.agreement(save(organs, "organs.csv")).reading[0]


def test_a_reader_named_key_is_not_dropped(grades):
    table = grades.replace({"reader": {"R3": "Key"}})
    assert_same_comparisons(table, grades, reader="reader")
    assert {"reader": "reader"} in offers(table)
    assert "3 readers" in readerlab.agreement(table).reading[0]


def test_a_label_with_a_comma_can_be_ignored_as_offered(grades, folder):
    example = pd.DataFrame({"case": ["Example, unscored"], "modality": ["FBP"], "score": [3]})
    source = folder({name: pd.concat([example, own]) for name, own in by_reader(grades).items()})
    assert_same_comparisons(source, grades, **offers(source)[-1])


@pytest.mark.parametrize(
    "foot", ["Median,3.5,4\nQ1,3,3\nQ3,4,4", "Mittelwert,3.1,3.4\nStreuung,0.8,1"]
)
def test_statistics_below_a_summary_need_no_known_name(save, foot):
    rows = "".join(f"{n},{n % 5 + 1},{n % 3 + 2}\n" for n in range(1, 11))
    assert "Read 20 scores" in readerlab.agreement(save(f"case,R1,R2\n{rows}{foot}\n")).reading[0]


def test_cases_after_a_subtotal_may_be_named_otherwise(save):
    normal, diseased = (
        "".join(f"{letter}{n},{n % 5 + 1},{n % 3 + 2}\n" for n in range(count)) + "Mean,3.1,3.4\n"
        for letter, count in (("N", 110), ("D", 20))
    )
    assert (
        "Read 260 scores" in readerlab.agreement(save(f"case,R1,R2\n{normal}{diseased}")).reading[0]
    )
