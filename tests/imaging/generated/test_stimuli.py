"""Stimuli and model observers, against theory and against direct calculation."""

import hashlib

import numpy as np
import pytest
from pydantic import ValidationError
from support import near, refuses

from readerlab.core.errors import ImageError, OptionError
from readerlab.imaging.generated.observers import model_observer
from readerlab.imaging.generated.stimuli import Stimuli, Stimulus


def stimuli(**settings):
    return Stimuli(Stimulus(**{"size": 32} | settings))


def stack(made, amplitude, count, stream=0):
    return made.alternatives([7, stream], [amplitude] * count)


def test_an_image_is_the_linear_mapping_of_its_seeded_noise():
    made = stimuli(background=1000, noise_level=50, image_range=(900, 1200), pixel_range=(20, 220))
    noise = np.random.RandomState(np.random.PCG64([3, 1])).standard_normal((32, 32))
    mapped = 200 * (1000 + 50 * noise + 30 * made.signal - 900) / 300 + 20
    assert np.array_equal(made.image([3, 1], 30), mapped.round().clip(20, 220))
    own = stimuli(mapping="per-image").image([3, 1], 30)
    assert (own.min(), own.max(), own.dtype) == (0, 255, np.uint8)


def test_stored_seeds_keep_their_images():
    """Recorded from this program. A change would alter the images of studies already run."""
    kinds = ("white", "correlated", "power-law", "lumpy")
    images = np.array([stimuli(noise=kind, white_noise=2).image([5, 6], 9) for kind in kinds])
    assert hashlib.sha256(images.tobytes()).hexdigest()[:16] == "84acfbae5356aa1c"


@pytest.mark.parametrize("kind", ["white", "correlated", "power-law", "lumpy"])
def test_backgrounds_have_the_stated_mean_and_spread(kind):
    images = stack(stimuli(noise=kind), 0, 1500)
    assert images.mean() == near(128, 1)
    assert images.std() == pytest.approx(20, rel=0.03)


def test_correlation_and_spectrum():
    images = stack(stimuli(noise="correlated", correlation_length=3), 0, 500) - 128.0
    assert np.mean(images * np.roll(images, 3, 2)) / images.var() == near(np.exp(-0.5), 0.02)
    power = np.abs(np.fft.fft2(stack(stimuli(noise="power-law", exponent=2.5), 0, 500))) ** 2
    bins = np.arange(1, 12)
    assert np.polyfit(np.log(bins), np.log(power.mean(0)[0, bins]), 1)[0] == near(-2.5, 0.08)


@pytest.mark.parametrize(
    ("signal", "volume"),
    [("disk", np.pi * 36), ("speck", np.pi * 24), ("gaussian", np.pi * 36 / np.log(2))],
)
def test_signals_have_unit_peak_and_the_volume_of_their_shape(signal, volume):
    made = stimuli(size=65, signal=signal)
    assert made.signal[32, 32] == made.signal.max() == 1
    assert made.signal.sum() == pytest.approx(volume, rel=0.005)
    assert np.array_equal(stimuli(size=65, signal=signal, polarity="dark").signal, -made.signal)


def test_gabor_stripes():
    upright, lying = (stimuli(size=33, signal="gabor", angle=a).signal for a in (0, 90))
    assert upright[16, 18] == near(0, 1e-12)
    assert upright[10, 16] == near(0.5, 1e-12)
    assert lying == near(upright.T, 1e-12)


def test_clipping_and_rounding_are_reported():
    assert stimuli(noise_level=64).fidelity(0).clipped == near(0.0455, 0.002)
    faint = stimuli().fidelity(0.4)
    assert (faint.peak_steps, faint.kept_without_noise) == (0.4, 0)
    assert faint.kept == near(1, 0.03)
    assert stimuli(noise_level=0).fidelity(0.4).kept == 0
    assert stimuli(noise_level=0).fidelity(254).kept == near(0.5, 0.05)


def test_patches_of_one_trial_differ_and_training_patches_are_never_shown():
    patches = [np.full((20, 24), value) for value in range(10, 60, 10)]
    settings = Stimulus(size=16, noise="patches", training_patches=2, signal="own")
    made = Stimuli(settings, patches, np.full((2, 2), 7.0))
    for seed in range(20):
        assert sorted(made.alternatives([seed], [0, 0, 0])[:, 0, 0]) == [10, 20, 30]
    assert {image[0, 0] for image in made.training_images(20)} == {40, 50}
    assert np.argwhere(made.reference(5) == 25).tolist() == [[7, 7], [7, 8], [8, 7], [8, 8]]
    with refuses(OptionError, match="training_patches to at least"):
        model_observer("cho", made)
    with refuses(ImageError, match="Patch 1 must be"):
        Stimuli(Stimulus(noise="patches"), patches)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exponent": 2}, "no effect unless noise is power-law"),
        ({"background": 1000}, "outside image_range"),
        ({"pixel_range": (200, 100)}, "low to high"),
        ({"signal_size": 40}, "at most 32"),
        ({"noise_level": float("nan")}, "finite"),
        ({"contrast": 1}, "Extra inputs"),
    ],
)
def test_unsound_settings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        stimuli(**settings)


@pytest.mark.parametrize("kind", ["white", "correlated", "power-law"])
def test_measured_d_a_agrees_with_theory_and_the_ideal_observer_is_best(kind):
    made = stimuli(noise=kind, white_noise=4, signal_size=6, image_range=(-50, 300))
    ideal = model_observer("ideal", made)
    amplitude = 1.5 / ideal.d_a(1)
    absent, present = stack(made, 0, 3000), stack(made, amplitude, 3000, stream=1)
    for name in ("ideal", "npw", "npwe", "cho"):
        observer = model_observer(name, made, degrees_per_pixel=0.03)
        low, high = observer.score(absent), observer.score(present)
        measured = (high.mean() - low.mean()) / np.sqrt((low.var() + high.var()) / 2)
        assert measured == near(observer.d_a(amplitude), 0.09)  # three standard errors
        assert observer.d_a(1) <= ideal.d_a(1) + 1e-12
    assert model_observer("cho", made).d_a(1) > 0.8 * ideal.d_a(1)


def test_ideal_observer_equals_the_solution_with_the_full_covariance():
    made = stimuli(
        size=16, noise="correlated", correlation_length=1.5, white_noise=5, signal_size=5
    )
    gap = np.abs(np.arange(16)[:, None] - np.arange(16))
    along = np.exp(-(np.minimum(gap, 16 - gap) ** 2) / 4.5)
    covariance = 400 * np.kron(along, along) + (25 + 1 / 12) * np.eye(256)
    signal = made.signal.ravel()
    expected = np.sqrt(signal @ np.linalg.solve(covariance, signal))
    assert model_observer("ideal", made).d_a(1) == pytest.approx(expected, rel=1e-5)


def test_the_eye_filter_favours_four_cycles_per_degree():
    made = Stimuli(Stimulus(size=64, signal="own"), signal=np.ones((1, 1)))
    gain = np.abs(np.fft.fft2(model_observer("npwe", made, 1 / 32).template))[0, :32]
    assert (gain.argmax(), gain[0]) == (8, near(0, 1e-12))


def test_observers_say_what_they_cannot_do():
    for settings in ({"noise": "lumpy"}, {"mapping": "per-image"}, {"noise_level": 0}):
        with refuses(OptionError, match="only for Gaussian noise"):
            model_observer("ideal", stimuli(**settings))
        assert np.isnan(model_observer("cho", stimuli(**settings)).d_a(1))
    with refuses(OptionError, match="viewing distance"):
        model_observer("npwe", stimuli())
    assert "rounding" in model_observer("ideal", stimuli(noise="correlated")).cautions[0]
    assert "clipped" in model_observer("ideal", stimuli(noise_level=60)).cautions[0]
    assert not model_observer("ideal", stimuli()).cautions
