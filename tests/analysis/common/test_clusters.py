"""A patient who gives several cases is one sampled unit, in every analysis."""

import numpy as np
import pandas as pd
import pytest
from support import near, note, refuses

import readerlab
from readerlab.planning.models.grading import Spread, simulate_grading


def copied(table):
    """Each case three times over, which tells nothing new."""
    copies = [
        table.assign(patient=table["case"], case=table["case"].astype(str) + c) for c in "abc"
    ]
    return pd.concat(copies)


@pytest.mark.parametrize(
    ("analysis", "options", "name"),
    [
        ("vgc", {"fixed": "readers"}, "comparisons"),
        ("vgc", {"method": "bootstrap", "resamples": 200}, "comparisons"),
        ("agreement", {}, "kappa"),
        ("agreement", {}, "tau"),
        ("agreement", {}, "prediction"),
        ("agreement", {}, "comparisons"),
    ],
)
def test_copies_of_a_patients_case_add_nothing(grading_table, analysis, options, name):
    run = getattr(readerlab, analysis)
    once, thrice = run(grading_table, **options), run(copied(grading_table), **options)
    # Agreement's errors over clusters have the small-sample factor, and those over cases none.
    factor = 1 if name == "comparisons" else np.sqrt(14 / 13)
    assert thrice.tables[name]["se"].tolist() == near(list(factor * once.tables[name]["se"]), 1e-10)
    assert '`cluster="case"`' in note(thrice, "clustered")
    assert "14 clusters, by patient" in thrice.methods
    apart = run(copied(grading_table), cluster="case", **options)
    assert "cluster" not in apart.methods + repr(apart.notes)
    assert apart.tables[name]["se"].sum() < once.tables[name]["se"].sum()


def test_a_readers_roc_error_allows_for_patients(roc_table):
    delong = readerlab.roc(roc_table).tables["readers"]["se_delong"].tolist()
    assert readerlab.roc(copied(roc_table)).tables["readers"]["se"].tolist() == near(delong, 1e-12)


def test_grading_tests_allow_for_patients():
    table = simulate_grading(np.random.default_rng(3), {"modality": {"A": 0, "B": 1}}, 1, 60)

    def z(ratings, **options):
        found = readerlab.vgr(ratings, **options).tables["comparisons"]
        return (found["estimate"] / found["se"]).item()

    assert z(copied(table)) == pytest.approx(z(table), rel=0.01)
    assert z(copied(table), cluster="case") == pytest.approx(np.sqrt(3) * z(table), rel=0.02)
    assert "default model" in note(readerlab.vgr(copied(table), model="mixed"), "shared_patient")


def test_a_pilot_with_patients_plans_for_cases_that_come_like_its_own(roc_table):
    asked = {"effect": 0.1, "n_readers": 6, "method": "or", "resamples": 20}
    once = readerlab.power(roc_table, n_cases=80, **asked)
    thrice = readerlab.power(copied(roc_table), n_cases=240, **asked)
    one, three = (each.tables["power"].iloc[0] for each in (once, thrice))
    assert three["power"] == near(one["power"], 1e-9)
    assert (three["diseased"], three["readings"]) == (3 * one["diseased"], 3 * one["readings"])
    assert "48 cases in 16 clusters by patient" in thrice.methods


@pytest.mark.parametrize("analysis", ["mrmc", "roc", "vgr", "vgc", "agreement"])
def test_a_slip_among_the_patients_does_not_turn_clusters_off(roc_table, analysis):
    table = copied(roc_table.assign(score=roc_table["score"].round())).reset_index(drop=True)
    for slip, said in ((None, "row 5: case .* has no patient"), ("016", "has both")):
        with refuses(readerlab.RatingsError, match=said):
            getattr(readerlab, analysis)(
                table.assign(patient=table["patient"].mask(table.index == 5, slip))
            )
    with refuses(readerlab.RatingsError, match="numbered within"):
        getattr(readerlab, analysis)(table.assign(case=table["case"].str[-1]))


def test_numbered_patients_in_a_wide_sheet_are_no_scores(grading_table):
    wide = grading_table.assign(
        patient=grading_table["case"] % 5 + 1, edges=6 - grading_table["score"]
    )
    settings = readerlab.vgc(wide.rename(columns={"score": "noise"}), wide="criterion").settings
    assert (settings["criteria"], settings["cluster"]) == (["edges", "noise"], "patient")


def test_marks_take_their_patients_from_the_lesions():
    lesions = pd.DataFrame({"case": range(12), "lesion": [0, 1] * 6, "patient": np.arange(12) // 2})
    marks = lesions[["case", "lesion"]].merge(pd.DataFrame({"reader": [1, 2, 3]}), how="cross")
    marks["score"] = np.random.default_rng(0).normal(marks["lesion"])
    assert readerlab.mrmc(marks, lesions=lesions).settings["cluster"] == "patient"
    with refuses(readerlab.RatingsError, match="Add that column to"):
        readerlab.mrmc(marks.assign(patient=marks["case"] // 2), lesions=lesions.iloc[:, :2])


@pytest.mark.parametrize("analysis", ["vgr", "vgc", "agreement"])
def test_a_case_in_two_clusters_is_refused(grading_table, analysis):
    with refuses(readerlab.AnalysisError, match="more than one cluster"):
        getattr(readerlab, analysis)(
            grading_table.assign(site=grading_table["reader"] % 2), cluster="site"
        )


def test_vgc_has_few_degrees_of_freedom_with_few_patients():
    effects, spread = {"modality": {"A": 0, "B": 0}}, Spread(case_condition=3, reader_condition=0)
    table = simulate_grading(np.random.default_rng(0), effects, 6, 5, spread=spread)
    assert readerlab.vgc(copied(table)).tables["comparisons"]["df"].item() < 5


@pytest.mark.parametrize("heading", ["Patients", "Patient (ID)", "subject no"])
def test_which_columns_are_patients(roc_table, heading):
    table = copied(roc_table).rename(columns={"patient": heading, "case": "Case ID"})
    others = {"Subject": table["reader"] + "x", "Patient (sex)": table["truth"]}
    assert readerlab.mrmc(table.assign(**others)).settings["cluster"] == heading
    assert readerlab.mrmc(table, cluster="case").settings["cluster"] is None


@pytest.mark.parametrize("metric", ["sensitivity", "specificity"])
def test_a_plan_like_a_pilot_with_regions_has_its_standard_error(metric):
    reader, case, region, modality = np.indices((4, 30, 3, 2)).reshape(4, -1)
    truth = (region == 0) & (case % 5 > 0)
    score = np.random.default_rng(0).normal(truth + 0.3 * np.sin(7 * case + modality))
    columns = {"reader": reader, "case": case, "region": region, "modality": modality}
    table = pd.DataFrame(columns).assign(truth=truth * 1, score=score)
    asked = {"metric": metric, "threshold": 0.5, "fixed": "readers"}
    planned = readerlab.power(table, effect=0.1, n_readers=4, n_cases=30, resamples=20, **asked)
    se = readerlab.mrmc(table, **asked).tables["comparisons"]["se"].item()
    # A negative covariance between readers counts as zero in a plan.
    assert se * (1 - 1e-9) <= planned.tables["power"]["se"].item() < 1.25 * se


def test_methods_name_the_guarded_test_only_where_it_was_used():
    table = simulate_grading(np.random.default_rng(0), {"modality": {"A": 0, "B": 1}}, 4, 20)
    assert "guarded" not in readerlab.vgc(table).methods
    assert "guarded" in readerlab.vgc(copied(table)).methods


def test_a_converted_file_does_not_lose_its_patients_unannounced(roc_table, tmp_path):
    notes = readerlab.convert(copied(roc_table), tmp_path / "ratings.imrmc")
    assert [each.caution for each in notes if each.code == "shared_patient"] == [True]
