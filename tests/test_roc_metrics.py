"""Metrics and methods that have no peer here, against brute force and simulation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import optimize, special, stats
from support import assert_same_tables, near, note, row

import readerlab
from readerlab.numerics.curves import CurveFigure
from readerlab.numerics.figures_of_merit import Figure, Proportion, Wilcoxon
from readerlab.numerics.readings import Readings
from readerlab.numerics.roc_families import FAMILIES
from readerlab.numerics.roc_fit import fit_roc
from readerlab.planning.roe_metz import RoeMetz, simulate_roc

seeds = st.integers(0, 10**6)


def simulated(seed, readers=5, cases=40, aucs=(0.75, 0.85), **options):
    return simulate_roc(np.random.default_rng(seed), aucs, readers, cases, cases, **options)


@given(seeds, st.sampled_from([2, 6, 1000]), st.booleans())
def test_closed_form_jackknives_equal_leaving_each_case_out(seed, n_scores, is_clustered):
    rng = np.random.default_rng(seed)
    series, item = np.indices((2, 20)).reshape(2, -1)
    weight = rng.random(40) + 0.1 if is_clustered else np.ones(40)
    scores = rng.integers(n_scores, size=40) * 1.0
    readings = Readings(
        series, item // (1 + 2 * is_clustered), scores, item % 2 == 0, weight, 2, 20
    )
    fractions = tuple(np.sort(rng.choice(np.arange(21) / 20, 2, replace=False)))
    plain = Readings(series, readings.case, scores % 2, item >= 0, np.ones(40), 2, 20)
    for figure in (
        Wilcoxon(readings),
        Proportion(plain),
        *(CurveFigure(readings, kind, fractions) for kind in ("area", "height")),
    ):
        changes = (
            figure.changes if isinstance(figure.changes, np.ndarray) else figure.changes.toarray()
        )
        assert changes == near(Figure._changes(figure), 1e-12)


def test_sensitivity_and_specificity_at_fixed_values_of_the_other():
    table = simulated(1, readers=1, aucs=[0.8])
    absent, present = (np.sort(table["score"][table["truth"] == truth]) for truth in (0, 1))
    found = (
        readerlab.mrmc(table, metric="sensitivity", specificity=0.9)
        .tables["readers"]["estimate"]
        .item()
    )
    assert found == near(np.mean(present > absent[35]), 1e-12)
    found = (
        readerlab.mrmc(table, metric="specificity", sensitivity=0.9)
        .tables["readers"]["estimate"]
        .item()
    )
    assert found == near(np.mean(absent < present[4]), 1e-12)


def test_partial_areas_add_up(roc_table):
    parts = [
        readerlab.mrmc(roc_table, metric="pauc", specificity=span).tables["readers"]["estimate"]
        for span in ("0-0.55", 0.55)
    ]
    assert list(sum(parts)) == near(
        list(readerlab.mrmc(roc_table).tables["readers"]["estimate"]), 1e-12
    )


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("parameters", [(1.2, -0.5), (0.4, 0.6), (2.0, 0.001)])
def test_each_familys_area_is_the_integral_of_its_curve(name, parameters):
    z = np.linspace(-8, 8, 40_001)
    family = FAMILIES[name]
    assert np.trapezoid(family.tpf(z, *parameters), special.ndtr(z)) == near(
        family.area(*parameters), 1e-5
    )


def test_the_binormal_fit_is_the_maximum_that_scipy_finds():
    counts = np.array([[1, 6, 14, 30, 49], [31, 22, 9, 5, 3]])

    def minus_loglik(x):
        chances = np.diff(special.ndtr([x[2:], x[0] + x[1] * x[2:]]), prepend=0, append=1)
        return -np.sum(counts * np.log(np.maximum(chances, 1e-12)))

    best = optimize.minimize(minus_loglik, [1.5, 1, -2, -1.4, -0.8, 0], method="BFGS")
    fit = fit_roc(FAMILIES["binormal"], *counts * 1.0)
    assert [fit.parameters[0], np.exp(fit.parameters[1]), -fit.loglik] == near(
        [*best.x[:2], best.fun], 1e-4
    )


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=6),
    st.sampled_from(list(FAMILIES)),
)
def test_any_counts_give_an_area_or_a_flag(cells, name):
    counts = np.array([*cells, (1, 1)], dtype=float).T
    fit = fit_roc(FAMILIES[name], *counts)
    assert (0 if name == "binormal" else 0.5 - 1e-9) <= fit.area <= 1 + 1e-9
    assert fit.is_degenerate or np.isfinite(fit.loglik)


def test_fisher_errors_match_the_spread_of_binormal_fits():
    table = simulated(2, readers=150, cases=80, aucs=[0.8], variances=RoeMetz(0, 0, 0, 0, 0.5, 0.5))
    readers = readerlab.roc(table, fit="binormal").tables["readers"]
    for column, error, truth in (("estimate", "se", 0.8), ("b", "b_se", 1)):
        assert readers[error].mean() == pytest.approx(readers[column].std(), rel=0.2)
        assert abs(readers[column].mean() - truth) < 3.5 * readers[column].sem()


def test_rebinning_and_d_a(roc_table):
    result = readerlab.roc(roc_table, bins="0,1")
    coarse = readerlab.roc(roc_table.assign(score=np.digitize(roc_table["score"], [0, 1]))).tables[
        "readers"
    ]
    assert result.tables["rebinned"]["estimate"].tolist() == near(
        coarse["estimate"].tolist(), 1e-12
    )
    assert special.ndtr(coarse["d_a"] / np.sqrt(2)).tolist() == near(
        coarse["estimate"].tolist(), 1e-12
    )


def test_bi_rads_asks_about_0_and_6_and_orders_4a_to_4c():
    table = pd.DataFrame(
        {
            "case": range(8),
            "truth": [0] * 4 + [1] * 4,
            "BI-RADS": ["1", "3", "4a", "0", "4B", "4C", "5", "6"],
        }
    )
    with pytest.raises(readerlab.RatingsError, match=r"row 3: BI-RADS 0.*--recode"):
        readerlab.roc(table)
    result = readerlab.roc(table, recode="0=4C,6=missing")
    assert result.tables["readers"]["estimate"].item() == near(10.5 / 12, 1e-12)
    with pytest.raises(readerlab.RatingsError, match="4 has no place among"):
        readerlab.roc(table, recode="0=4,6=missing")


def test_the_slower_methods_agree_with_the_jackknife_for_fixed_readers():
    table = simulated(3, readers=3, cases=150)
    methods = (
        readerlab.mrmc(table, method="all", fixed="readers").tables["methods"].set_index("method")
    )
    assert len(methods) == 7
    assert methods["se"].tolist() == pytest.approx([methods["se"].iloc[1]] * 7, rel=0.07)
    assert methods["estimate"].tolist() == near([methods["estimate"].iloc[0]] * 7, 0.01)


def test_bootstrap_components_are_those_of_the_six_experiments():
    table = simulated(4, cases=100)
    ours = (
        readerlab.mrmc(table, method="bootstrap")
        .tables["components"]
        .set_index("component")["estimate"]
    )
    jackknife = readerlab.mrmc(table, method="or").tables
    cov = jackknife["components"].set_index("component")["estimate"]
    expected = [cov["cov3"], cov["cov2"] - cov["cov3"], cov["cov1"] - cov["cov3"]]
    assert ours[["var_c", "var_tc", "var_rc"]].tolist() == near(expected, 0.08 * cov["var_error"])
    spread = jackknife["readers"].groupby("modality")["estimate"].var(ddof=0).mean()
    assert ours["var_r"] + ours["var_tr"] == pytest.approx(spread, rel=0.05)


def choices(rng, loads, reader_sd):
    reader = np.repeat(np.arange(len(loads)), loads)
    chance = 0.75 + reader_sd * rng.uniform(-1.73, 1.73, len(loads))
    return pd.DataFrame(
        {
            "reader": reader,
            "case": range(len(reader)),
            "correct": rng.random(len(reader)) < chance[reader],
        }
    )


def test_percent_correct_weights_and_their_variances():
    rng, loads = np.random.default_rng(5), np.array([5, 5, 10, 10, 80, 80, 80, 80])
    studies = [choices(rng, loads, 0.04) for _ in range(120)]
    spreads = {}
    for weights in ("equal", "cases", "optimal"):
        rows = pd.concat(
            readerlab.analyze(t, weights=weights).tables["modalities"] for t in studies
        )
        spreads[weights] = rows["estimate"].var()
        if weights != "optimal":
            share = loads / loads.sum() if weights == "cases" else np.full(8, 1 / 8)
            truth = share**2 @ (0.04**2 + (0.75 * 0.25 - 0.04**2) / loads)
            assert (
                abs(rows["one_shot_variance"].mean() - truth) < 3 * rows["one_shot_variance"].sem()
            )
    assert spreads["optimal"] < 0.7 * spreads["equal"]
    pooled = readerlab.mrmc(studies[0], weights="cases").tables["modalities"]["estimate"].item()
    assert pooled == near(studies[0]["correct"].mean(), 1e-12)


def test_the_pooled_auc_and_its_variance():
    rows = []
    for seed in range(100):
        table = simulated(seed, aucs=[0.8], cases=60, variances=RoeMetz(reader=0.1))
        result = readerlab.mrmc(table, metric="pooled")
        rows.append(result.tables["modalities"].iloc[0])
    samples = [table["score"][table["truth"] == truth] for truth in (1, 0)]
    assert rows[-1]["estimate"] == near(stats.mannwhitneyu(*samples).statistic / 300**2, 1e-12)
    assert np.mean([each["variance"] for each in rows]) == pytest.approx(
        np.var([each["estimate"] for each in rows]), rel=0.35
    )
    assert "estimates something else" in note(result, "pooled_scores")


def test_copies_of_a_case_in_one_cluster_add_nothing(roc_table):
    copies = pd.concat(
        roc_table.assign(case=roc_table["case"] + copy, patient=roc_table["case"]) for copy in "abc"
    )
    for options in (
        {"covariance": "jackknife"},
        {"metric": "pauc", "specificity": 0.5},
        {"metric": "sensitivity", "threshold": 0.5, "method": "one-shot"},
    ):
        assert_same_tables(
            readerlab.mrmc(copies, cluster="patient", **options),
            readerlab.mrmc(roc_table, **options),
            names=["comparisons"],
        )


def test_margins_agree_with_the_interval():
    table = simulated(6, aucs=(0.8, 0.8))
    found = readerlab.mrmc(table).tables["comparisons"].iloc[0]
    for margin, shown in ((-found["low"] * 1.01, True), (-found["low"] * 0.99, False)):
        result = readerlab.mrmc(table, margin=margin)
        assert result.tables["comparisons"]["non_inferior"].item() == shown
        assert f"was {'' if shown else 'not '}shown" in result.conclusion
    assert (
        readerlab.mrmc(table, margin=max(-found["low"], found["high"]) * 1.01)
        .tables["comparisons"]["equivalent"]
        .item()
    )


def test_subgroups_of_lesions_share_the_non_diseased_cases():
    table = simulated(7)
    table["size"] = np.where(table["truth"] == 0, "", np.where(table["case"] % 2, "large", "small"))
    ours = row(readerlab.mrmc(table, subgroup="size").tables["subgroups"], subgroup="small")
    alone = readerlab.mrmc(table[table["size"] != "large"]).tables["comparisons"].iloc[0]
    assert ours[["estimate", "se", "p"]].tolist() == near(
        alone[["estimate", "se", "p"]].tolist(), 1e-12
    )


def test_a_reader_missing_from_one_modality_leaves_the_default_steady():
    table = simulated(8, cases=50)
    for reader in range(1, 6):
        part = table[(table["reader"] != reader) | (table["modality"] == 1)]
        ours, steady = (
            readerlab.mrmc(part, method=m).tables["comparisons"]["variance"].item()
            for m in ("auto", "or")
        )
        assert steady / 2 < ours < steady * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"metric": "pauc", "specificity": 0.8, "method": "one-shot"},
            "not a mean of successes.*--method or",
        ),
        ({"metric": "pauc"}, "needs either --specificity or --sensitivity"),
        ({"metric": "pauc", "specificity": 80}, "share such as 0.8"),
        ({"metric": "sensitivity"}, "needs --threshold"),
        ({"metric": "sensitivity", "threshold": 1, "method": "ordinal"}, "binormal AUC"),
        ({"metric": "pauc", "specificity": 0.8, "covariance": "delong"}, "Use jackknife"),
        ({"metric": "wafroc"}, "--lesions"),
        ({"metric": "lroc"}, "'localized' column"),
        ({"threshold": 1}, "--threshold is for --metric"),
        ({"weights": "optimal"}, "for proportions"),
        ({"method": "dbm"}, "every reader to have read every case"),
        ({"standalone": "CAD"}, "one of several readers"),
    ],
)
def test_what_is_not_valid_is_refused_with_the_reason(roc_table, options, message):
    with pytest.raises(readerlab.OptionError, match=message):
        readerlab.mrmc(roc_table[1:], **options)


LESIONS = pd.DataFrame(
    {
        "case": list("aabcd"),
        "lesion": [1, 2, 1, 0, 0],
        "x": [10, 14, 20, None, None],
        "y": [5, 5, 8, None, None],
    }
)
MARKS = pd.DataFrame(
    [
        ("a", 11, 5, 9, 1),
        ("a", 10, 6, 4, 1),
        ("a", 13, 5, 2, 2),
        ("b", 8, 20, 7, 0),
        ("c", 1, 1, 3, 0),
    ],
    columns=["case", "x", "y", "score", "lesion"],
)


def test_marks_by_hand():
    result = readerlab.mrmc(MARKS[["case", "score", "lesion"]], lesions=LESIONS)
    # Against c (3) and the unmarked d: 9 wins twice, 2 once, and b's missed lesion ties with d.
    assert result.tables["readers"]["estimate"].item() == near((0.5 * 2 + 0.5 * 1 + 0.5) / 4, 1e-12)
    assert "1 mark" in note(result, "second_marks")
    no_normals = readerlab.mrmc(MARKS[:4][["case", "score", "lesion"]], lesions=LESIONS[:3])
    assert no_normals.settings["metric"] == "wafroc1"
    assert no_normals.tables["readers"]["estimate"].item() == near(0.5, 1e-12)


def test_coordinates_are_scored_by_radius_or_mask(tmp_path):
    expected = readerlab.mrmc(MARKS[["case", "score", "lesion"]], lesions=LESIONS)
    by_radius = readerlab.mrmc(MARKS.drop(columns="lesion"), lesions=LESIONS, radius=3)
    assert_same_tables(by_radius, expected)
    assert "within 3 units" in by_radius.methods
    y, x = np.indices((25, 30))
    for index, lesion in LESIONS[:3].iterrows():
        Image.fromarray(np.hypot(x - lesion["x"], y - lesion["y"]) <= 3).save(
            tmp_path / f"{index}.png"
        )
    LESIONS.assign(mask=["0.png", "1.png", "2.png", "", ""]).to_csv(
        tmp_path / "lesions.csv", index=False
    )
    assert_same_tables(
        readerlab.mrmc(MARKS.drop(columns="lesion"), lesions=tmp_path / "lesions.csv"), expected
    )


def as_marks(table):
    """ROC scores as marks, where a negative score is no mark."""
    lesions = table.drop_duplicates("case")[["case", "truth"]].rename(columns={"truth": "lesion"})
    return table.rename(columns={"truth": "lesion"}).assign(
        score=table["score"].where(table["score"] > 0)
    ), lesions


def test_marks_in_a_split_design_must_list_their_readings():
    table = simulated(9, readers=4, n_blocks=2)
    marks, lesions = as_marks(table)
    with pytest.raises(readerlab.RatingsError, match="--listed-reads"):
        readerlab.mrmc(marks.dropna(), lesions=lesions)
    expected = readerlab.mrmc(table.assign(score=table["score"].clip(lower=0)), method="or")
    assert_same_tables(
        readerlab.mrmc(marks, lesions=lesions, listed_reads=True), expected, names=["comparisons"]
    )


@pytest.mark.parametrize("suffix", ["imrmc", "xlsx"])
def test_converted_files_give_the_same_result(roc_table, tmp_path, suffix):
    table = roc_table.replace({"reader": {"R2": "=1+1"}})
    readerlab.convert(table, tmp_path / f"roc.{suffix}")
    assert_same_tables(readerlab.mrmc(tmp_path / f"roc.{suffix}"), readerlab.mrmc(table))
    marks, lesions = as_marks(table)
    readerlab.convert(marks, tmp_path / f"froc.{suffix}", lesions=lesions)
    expected = readerlab.mrmc(marks, lesions=lesions)
    assert_same_tables(
        readerlab.mrmc(tmp_path / f"froc.{suffix}", method="or"), expected, names=["comparisons"]
    )
    with pytest.raises(readerlab.OptionError, match="exists"):
        readerlab.convert(table, tmp_path / f"roc.{suffix}")


def test_lrc_and_older_imrmc_files(save):
    lrc = 'Title\nA\n"CT" "MR"\nL S\n1 5\n3 1\n*\n2 2 lesion\n4 0\n*\n#\n'
    assert readerlab.mrmc(save(lrc, "a.lrc")).tables["readers"]["estimate"].tolist() == [0.75, 0.75]
    with pytest.raises(readerlab.RatingsError, match="row 6"):
        readerlab.mrmc(save(lrc.replace("3 1", "3"), "b.lrc"))
    old = 'It; has "odd text\nBEGIN DATA:\n-1, a, 0, 0\n-1, b, 0, 1\n1, a, CT, 2\n1, b, CT, 3\n'
    assert readerlab.mrmc(save(old, "a.imrmc")).tables["readers"]["estimate"].item() == 1
    with pytest.raises(readerlab.RatingsError, match="row 7: case c has no truth row"):
        readerlab.mrmc(save(old + "1,c,CT,1\n", "b.imrmc"))


def test_agreement_against_scipy_and_the_jackknife():
    table = simulated(10, readers=2, cases=150, aucs=[0.8]).round()
    x, y = (table["score"][table["reader"] == reader].to_numpy() for reader in (1, 2))
    tables = readerlab.agreement(table).tables

    def measures(x, y):
        return [
            stats.kendalltau(x, y).statistic,
            1 - np.mean((x - y) ** 2) / np.mean((x[:, None] - y) ** 2),
        ]

    ours = pd.DataFrame([tables["tau"].iloc[0], row(tables["kappa"], weights="quadratic")])
    assert ours["estimate"].tolist() == near(measures(x, y), 1e-12)
    without = [measures(np.delete(x, i), np.delete(y, i)) for i in range(300)]
    assert ours["se"].tolist() == pytest.approx(np.std(without, axis=0) * np.sqrt(299), rel=0.03)
    assert row(tables["prediction"], predictor="1")["estimate"] == near(
        (1 + stats.somersd(y, x).statistic) / 2, 1e-12
    )
    repeats = readerlab.agreement(table.assign(repeat=table["reader"], reader=1)).tables["repeats"]
    assert repeats["estimate"].tolist() == near([np.mean(x == y), *measures(x, y)[::-1]], 1e-12)
