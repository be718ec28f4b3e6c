"""The verdict's arithmetic, and a simulation of how often it errs."""

import numpy as np
import pytest
from scipy import signal, stats

from topotrial.report import statistics

STUDIES = 1500


def verdicts(
    folds, seeds, *, methods=6, datasets=2, slices=48, shuffle=False, spread=0.0, effect=0.0, runs=1.0
):
    """Which comparisons of simulated studies get a verdict, as studies × datasets × methods.

    A score is the sum of its run's luck, the method's fortune with that slice (correlated 0.7 with the next),
    and noise. ``spread`` makes some methods less steady than others, and ``effect`` shifts the last one.
    """
    random = np.random.default_rng(0)
    shape = (STUDIES, datasets, methods + 1)
    fold_of = np.arange(slices) % folds if shuffle else np.arange(slices) * folds // slices
    steadiness = runs * random.lognormal(0, spread, (*shape, 1, 1))
    luck = (steadiness * random.normal(size=(*shape, seeds, folds)))[..., fold_of]
    fortune = signal.lfilter([1], [1, -0.7], random.normal(size=(*shape, 1, slices + 20)))[..., 20:]
    scores = luck + fortune + random.standard_normal((*shape, seeds, slices), np.float32)
    scores[:, :, -1] += effect
    differences = scores[:, :, 1:] - scores[:, :, :1]

    by_run = np.concatenate(
        [differences[..., fold_of == fold].mean(axis=-1) for fold in range(folds)], axis=-1
    )
    sources = [statistics.run_noise(by_run)]
    if seeds > 1 or shuffle:
        block = statistics.blocks(np.arange(slices))
        kept = block != np.unique(block)[:, np.newaxis]
        sources.append(statistics.unit_noise(differences.mean(axis=-2) @ kept.T / kept.sum(axis=1)))
    return abs(by_run.mean(axis=-1)) > statistics.half_width(sources, methods * datasets)


DESIGNS = {
    "three folds": {"folds": 3, "seeds": 1},
    "three folds, unequal methods": {"folds": 3, "seeds": 1, "spread": 0.5},
    "three folds, one comparison": {"folds": 3, "seeds": 1, "methods": 1, "datasets": 1},
    "three folds, many methods": {"folds": 3, "seeds": 1, "methods": 14, "spread": 0.5, "slices": 24},
    "shuffled folds": {"folds": 3, "seeds": 1, "shuffle": True},
    "shuffled folds, steady runs": {"folds": 3, "seeds": 1, "shuffle": True, "runs": 0.1},
    "one hold-out, two seeds": {"folds": 1, "seeds": 2},
    "one hold-out, three seeds": {"folds": 1, "seeds": 3, "spread": 0.5},
    "three folds, three seeds": {"folds": 3, "seeds": 3},
    "three folds, three steady seeds": {"folds": 3, "seeds": 3, "runs": 0.1},
}


@pytest.mark.parametrize("design", DESIGNS)
def test_at_most_one_study_in_twenty_has_a_false_verdict(design):
    wrong = verdicts(**DESIGNS[design]).any(axis=(1, 2)).sum()
    assert wrong <= stats.binom.ppf(0.99, STUDIES, 0.05)


@pytest.mark.parametrize(("folds", "seeds", "effect"), [(3, 1, 12), (1, 3, 12), (3, 3, 6)])
def test_a_large_effect_is_found(folds, seeds, effect):
    assert verdicts(folds, seeds, effect=effect)[..., -1].mean() > 0.95


def test_one_comparison_gets_students_interval():
    differences = np.array([0.3, 0.1, 0.25, 0.4])
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    half = statistics.half_width([statistics.run_noise(differences[np.newaxis])])
    assert half == pytest.approx([(high - low) / 2])


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(0).normal(size=9)
    noise = statistics.unit_noise((values.sum() - values) / 8)
    assert (noise.variance, noise.freedom) == (pytest.approx(stats.sem(values) ** 2), 8)


def test_blocks_are_contiguous_in_the_stack_whatever_the_order_of_the_rows():
    positions = np.random.default_rng(0).permutation(40)
    assert (statistics.blocks(positions) == positions // 8).all()


def test_ranks_and_their_correlation_equal_scipys():
    first, second = np.random.default_rng(0).integers(0, 5, (2, 14)).astype(float)
    assert (statistics.ranks(first) == stats.rankdata(first)).all()
    assert statistics.rank_correlation(first, second) == pytest.approx(stats.spearmanr(first, second)[0])
    assert statistics.rank_correlation(first, first * 0) is None
