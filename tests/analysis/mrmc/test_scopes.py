"""What `mrmc` says of new readers and of the study's own, and its guards in small studies."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import near, note, row, simulated

import readerlab
from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import open_study
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.mrmc.variance.selection import chosen_method
from readerlab.planning.models.roe_metz import RoeMetz
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

NAMES = {1: "Alpha", 2: "Beta", 3: "Gamma"}
NUMBER = r"(−?[\d.]+)"
HIGHER = re.compile(
    rf"(?:higher with (\w+) than with|(\w+) was higher than) (\w+) "
    rf"\((?:{NUMBER} against {NUMBER}; )?"
    rf"(?:difference|(\w+) minus (\w+) is) {NUMBER}, (?:unadjusted )?95% CI {NUMBER} to {NUMBER};"
)
INDEPENDENT_READERS = RoeMetz(0.005, 0.005, 0.5, 0.02, 0.1, 0.38)


def named(table):
    return table.assign(modality=table["modality"].map(NAMES))


def numbers(texts):
    return [float(text.replace("−", "-")) for text in texts]


@settings(max_examples=30)
@given(
    st.integers(0, 10**6),
    st.integers(2, 6),
    st.permutations([0.65, 0.8, 0.93]),
    st.integers(2, 3),
    st.sampled_from(["Alpha", "Beta"]),
)
def test_the_conclusions_words_follow_its_numbers(seed, readers, aucs, n, reference):
    result = readerlab.mrmc(named(simulated(seed, readers, aucs=aucs[:n])), reference=reference)
    tables, said = result.tables, result.conclusion
    areas = tables["modalities"].set_index("modality")["estimate"]
    general, _, own = re.split(r"(clear for these|For these)|$", said, maxsplit=1)
    n_claims = []
    for text, table in ((general, "comparisons"), (own, "these_readers")):
        claims = HIGHER.findall(text)
        for one, many, lower, first, second, level, base, *values in claims:
            higher = one or many
            assert areas[higher] > areas[lower]
            assert not first or numbers([first, second]) == near(
                areas[[higher, lower]].tolist(), 6e-4
            )
            assert {level, base} in ({""}, {higher, lower})
            found = row(tables[table], level=level or higher, reference=base or lower)
            assert found["p_adjusted"] < 0.05
            assert numbers(values) == near(found[["estimate", "low", "high"]].tolist(), 6e-4)
        n_claims.append(len(claims))
    is_general, is_own = (tables[t]["p_adjusted"] < 0.05 for t in ("comparisons", "these_readers"))
    assert n_claims == [is_general.sum(), (is_own & ~is_general).sum()]
    assert "inconclusive" not in said or not is_general.any()


def test_two_readers_are_told_what_is_clear_for_them():
    table = simulated(3, readers=2, cases=100, aucs=(0.7, 0.7), variances=RoeMetz(0, 0))
    gain = table["truth"] * (table["modality"] == 2) * table["reader"].map({1: 0.5, 2: 2})
    result = readerlab.mrmc(named(table.assign(score=table["score"] + gain)))
    assert result.tables["comparisons"]["p"].item() > 0.05
    assert result.conclusion.startswith("The result is clear for these 2 readers")
    assert "too few to say" in result.conclusion
    assert "No significant" not in result.conclusion


def test_only_a_wide_interval_that_shows_nothing_is_inconclusive():
    def said(cases, **options):
        table = simulated(0, 8, cases, (0.8, 0.8), variances=RoeMetz(0.01, 0))
        return readerlab.mrmc(table, **options).conclusion

    assert said(15).startswith("The result is inconclusive.")
    assert said(600).startswith("No significant difference")
    assert "inconclusive" not in said(15, margin=0.4, reference=1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "pauc", "specificity": 0.7},
        {"method": "dbm"},
        {"margin": 0.1, "reference": 1},
    ],
)
def test_these_readers_is_the_analysis_with_fixed_readers(options):
    table = simulated(2, aucs=(0.8, 0.85, 0.9))
    both, fixed = (readerlab.mrmc(table, fixed=f, **options).tables for f in (None, "readers"))
    assert both["these_readers"].equals(fixed["comparisons"])
    assert list(both["these_readers"]) == list(both["comparisons"])


def test_different_readers_are_not_said_to_show_a_difference_between_modalities():
    table = simulated(0, readers=4, cases=80, aucs=(0.7, 0.9))
    result = readerlab.mrmc(table[(table["reader"] > 2) == (table["modality"] == 2)])
    assert result.tables["these_readers"]["p"].item() < 0.05
    assert "these" not in result.conclusion


def null_studies(n, readers, cases, variances, **options):
    asked = MrmcOptions(**options)
    for seed in range(n):
        table = simulated(seed, readers, cases, (0.8, 0.8), variances=variances)
        yield chosen_method(Averages(open_study(read_ratings(table, ReadOptions()), asked)), asked)


def test_these_readers_find_a_false_difference_once_in_twenty():
    """Readers differ in skill, but each does equally well under both modalities."""
    methods, n = null_studies(400, 2, 25, RoeMetz(0.05, 0)), 400
    found = np.mean([m.for_these_readers().estimate({1: 1, 0: -1}).p < 0.05 for m in methods])
    assert found == near(0.05, 2.5 * np.sqrt(0.05 * 0.95 / n))


def test_no_standard_error_falls_far_below_the_readers_own_scatter():
    """Small subgroups are where a negative estimate for the cases can cancel it."""
    table = simulated(0, 5, 400, (0.8, 0.8), variances=INDEPENDENT_READERS)
    table = table.assign(site=table["case"] % 50)
    ours, raw = (readerlab.mrmc(table, subgroup="site", method=m) for m in ("auto", "one-shot"))
    scatter = readerlab.mrmc(table, subgroup="site", fixed="cases").tables["subgroups"]["variance"]
    is_cancelled = raw.tables["subgroups"]["variance"].between(1e-12, scatter / 2)
    assert is_cancelled.any()
    assert (ours.tables["subgroups"]["variance"] >= scatter / 2).all()
    site = ours.tables["subgroups"][is_cancelled].iloc[0]
    assert f"in subgroup {site['subgroup']} " in note(ours, "unsteady_variance")
    alone = readerlab.mrmc(table[table["site"] == int(site["subgroup"])]).tables["comparisons"]
    assert row(alone)[["se", "low", "p"]].tolist() == near(site[["se", "low", "p"]].tolist(), 1e-12)


def test_few_patients_limit_the_degrees_of_freedom():
    table = simulated(0, 6, 30, variances=RoeMetz(0, 0, 0.2, 0.7, 0.05, 0.05))
    table = table.assign(patient=table["case"] % 6)
    ours, theirs = (readerlab.mrmc(table, method=m).tables for m in ("auto", "or"))
    assert ours["comparisons"]["se"].equals(theirs["comparisons"]["se"])
    assert ours["comparisons"]["df"].item() < 6 < theirs["comparisons"]["df"].item()
    assert ours["these_readers"]["df"].item() < 12


def test_figures_near_1_lend_the_others_no_variance():
    table = simulated(0, aucs=(0.75, 0.8, 0.99))
    ours, pair, pooled = (
        readerlab.mrmc(rows, metric="pauc", specificity=0, method=method).tables["comparisons"]
        for rows, method in ((table, "auto"), (table[table["modality"] < 3], "or"), (table, "or"))
    )
    assert ours["se"][0] == near(pair["se"].item(), 1e-12)
    assert ours["se"][0] != pytest.approx(pooled["se"][0], rel=0.05)


def test_a_margin_says_when_the_loss_is_clear_and_asks_no_equivalence_of_a_gain():
    table = named(simulated(0, 8, 100, (0.9, 0.65)))
    worse, better = (readerlab.mrmc(table, margin=0.05, reference=r) for r in ("Alpha", "Beta"))
    assert "the whole interval is worse than the margin" in worse.conclusion
    assert "was shown" in better.conclusion
    assert "equivalence" not in better.conclusion
