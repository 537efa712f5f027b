"""Choosing among starts, and among numbers of components."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pycore.mixture import em
from pycore.mixture.fills import Filler
from pycore.mixture.rows import MOST_COLUMNS, Rows
from pycore.mixture.starts import draw_starts
from pycore.schema import Bools

# Too many components converge very slowly, and BIC needs only a rough likelihood to reject them.
ROUGH_STARTS = 5
ROUGH_TOLERANCE = 1e-4  # per row
ROUGH_ITERATIONS = 100
PATIENCE = 2  # the search ends after this many sizes that are no better
SMALL_ROWS = 200  # up to here, no shortcut is taken
MOST_ROWS = 800  # with more, or with over MOST_COLUMNS, data is large
SAMPLE_ROWS = 1000, 10_000  # a tenth of the rows, within these limits
SAMPLE_TOLERANCE = 2e-2  # per row
FIRST_ITERATIONS, FIRST_ON_SAMPLE = 10, 3  # after which the most likely quarter of the starts go on
# Tight clusters are real, so BIC minds only those with no spread but the ridge.
NO_SPREAD = 1.001 * em.RIDGE
NEEDLE = 1e-3  # a component's least variance over its greatest
REAL_GROUP = 3  # times the rows that a covariance needs: too many to be tied by chance


def is_large(rows: Rows) -> bool:
    return len(rows) > MOST_ROWS or rows.width > MOST_COLUMNS


@dataclass(frozen=True, eq=False)
class Search:
    """Starts are drawn from `rows`. EM runs on `seen`: the same rows after any first fill."""

    rows: Rows
    seen: Rows
    filler: Filler
    settings: em.Settings
    n_init: int
    init: str
    seed: int

    def best_start(self, n_components: int) -> em.Fit:
        """The most likely fit; a collapsed one only if all are."""
        starts = self._starts(self.rows, n_components, self.n_init)
        return self._best(starts, self.settings)

    def by_bic(self, max_components: int) -> tuple[em.Fit, dict[int, float]]:
        """A full fit of the number of components that BIC prefers; each number's likelihood."""
        rows, fits, ranks = self.rows, {}, {}
        for k in range(1, em.most_components(rows, rows.width + 1, max_components) + 1):
            fit = fits[k] = self._rough_fit(k)
            ranks[k] = (self._is_spurious(fit), em.bic(fit.log_likelihood, k, rows))
            best = min(ranks, key=ranks.__getitem__)
            if k - best >= PATIENCE:
                break
        # Many rows with one value in a column make every split flat, yet they are a real group.
        if best == 1 and 2 in fits and ranks[2][1] < ranks[1][1] and not self._small(fits[2]).any():
            best = 2
        return self._finish(best, fits), {k: fit.log_likelihood for k, fit in fits.items()}

    @cached_property
    def _complete(self) -> em.Completion:
        return self.filler.during(self.seen)

    def _starts(self, rows: Rows, n_components: int, n_init: int) -> list[em.Mixture]:
        rng = np.random.default_rng([self.seed, n_components])
        return list(draw_starts(rows, n_components, n_init, self.init, rng))

    def _loosened(self, per_row: float, rows: Rows, max_iter: int) -> em.Settings:
        tolerance = max(self.settings.tolerance / self.rows.total, per_row) * rows.total
        return replace(self.settings, tolerance=tolerance).at_most(max_iter)

    def _best(self, starts: list[em.Mixture], settings: em.Settings) -> em.Fit:
        return _best_of(starts, self.seen, self._complete, settings)

    def _rough_fit(self, n_components: int) -> em.Fit:
        starts = self._starts(self.rows, n_components, min(self.n_init, ROUGH_STARTS))
        return self._best(starts, self._loosened(ROUGH_TOLERANCE, self.rows, ROUGH_ITERATIONS))

    def _finish(self, n_components: int, fits: dict[int, em.Fit]) -> em.Fit:
        """The full fit, which also takes the rough one's place in `fits`."""
        is_loose = self.settings.tolerance >= ROUGH_TOLERANCE * self.rows.total
        if not is_loose or self.n_init > ROUGH_STARTS or self.settings.max_iter > ROUGH_ITERATIONS:
            fits[n_components] = self.best_start(n_components)
        return fits[n_components]

    def _small(self, fit: em.Fit) -> Bools:
        return fit.mixture.weights * self.rows.total < REAL_GROUP * (self.rows.width + 1)

    def _is_spurious(self, fit: em.Fit) -> bool:
        """Whether a component lives on tied values, or on a few rows that happen to line up."""
        variances = np.linalg.eigvalsh(fit.mixture.covariances[self._small(fit)])
        has_needle = bool((variances < NEEDLE * variances[:, -1:]).any())
        return has_needle or em.is_collapsed(fit.mixture, self.rows, NO_SPREAD)


class RacingSearch(Search):
    """For mid-sized data: only the most promising starts go on, and they stop sooner."""

    def _best(self, starts: list[em.Mixture], settings: em.Settings) -> em.Fit:
        stand_in = self.filler.stand_in(self.seen)
        starts = _most_promising(starts, self.seen, stand_in, settings, FIRST_ITERATIONS)
        settings = self._loosened(ROUGH_TOLERANCE, self.rows, settings.max_iter)
        return super()._best(starts, replace(settings, lag=em.QUICK_LAG))


class SampledSearch(Search):
    """For large data: starts are compared on a sample, and only the best meets all the rows."""

    sample_tolerance = SAMPLE_TOLERANCE
    rough_steps = 1  # on all rows, before the likelihood is taken for BIC

    def best_start(self, n_components: int) -> em.Fit:
        return self._last_fit(self._on_sample(n_components, self.n_init))

    def _rough_fit(self, n_components: int) -> em.Fit:
        start = self._on_sample(n_components, min(self.n_init, ROUGH_STARTS))
        return self._steps(start, self.rough_steps)

    def _finish(self, n_components: int, fits: dict[int, em.Fit]) -> em.Fit:
        """Rough likelihoods compare only with each other, so they all stay."""
        return self._last_fit(fits[n_components].mixture)

    def _steps(self, start: em.Mixture, n_iter: int) -> em.Fit:
        settings = self.settings.at_most(n_iter)
        return em.run_em(self.seen, start, self.filler.stand_in(self.seen), settings)

    def _last_fit(self, start: em.Mixture) -> em.Fit:
        settings = self._loosened(ROUGH_TOLERANCE, self.rows, self.settings.max_iter)
        complete = self.filler.finishing(self.seen)
        return em.run_em(self.seen, start, complete, replace(settings, lag=em.QUICK_LAG))

    @cached_property
    def _sample(self) -> tuple[Rows, Rows]:
        size = max(int(np.clip(len(self.rows) // 10, *SAMPLE_ROWS)), 20 * self.rows.width)
        drawn = self.rows.sample(size, np.random.default_rng([self.seed, 0, 0]))
        return self.rows.take(drawn), self.seen.take(drawn)

    def _on_sample(self, n_components: int, n_init: int) -> em.Mixture:
        rows, seen = self._sample
        if len(rows.distinct) < n_components * (rows.width + 1):
            rows, seen = self.rows, self.seen
        starts = self._starts(rows, n_components, n_init)
        settings = self._loosened(self.sample_tolerance, rows, ROUGH_ITERATIONS)
        return quick_best(starts, seen, self.filler.stand_in(seen), settings).mixture


class RoughSearch(SampledSearch):
    """For clusters that only serve to fill gaps: closer fits make the fills no better."""

    sample_tolerance = 5 * SAMPLE_TOLERANCE
    rough_steps = 0

    def _last_fit(self, start: em.Mixture) -> em.Fit:
        return self._steps(start, 2)


def search_for(rows: Rows, only_fills: bool) -> type[Search]:
    """The search whose shortcuts suit data of this size."""
    if len(rows) <= SMALL_ROWS and not is_large(rows):
        return Search
    return RoughSearch if only_fills else SampledSearch if is_large(rows) else RacingSearch


def quick_best(
    starts: list[em.Mixture], rows: Rows, complete: em.Completion, settings: em.Settings
) -> em.Fit:
    """The best fit, without running every start to its end."""
    if rows.width > MOST_COLUMNS:  # each iteration is slow, and hardly moves a row
        settings = settings.at_most(1)
        starts = [min(starts, key=lambda start: np.log(start.covariances[0].diagonal()).sum())]
    if len(starts) > 1:
        starts = _most_promising(starts, rows, complete, settings, FIRST_ON_SAMPLE)
    return _best_of(starts, rows, complete, replace(settings, lag=em.QUICK_LAG))


def _most_promising(
    starts: list[em.Mixture],
    rows: Rows,
    complete: em.Completion,
    settings: em.Settings,
    n_iter: int,
) -> list[em.Mixture]:
    fits = [em.run_em(rows, start, complete, settings.at_most(n_iter)) for start in starts]
    fits.sort(key=lambda fit: (em.is_collapsed(fit.mixture, rows), -fit.log_likelihood))
    return [fit.mixture for fit in fits[: max(1, len(fits) // 4)]]


def _best_of(
    starts: list[em.Mixture], rows: Rows, complete: em.Completion, settings: em.Settings
) -> em.Fit:
    fits = [em.run_em(rows, start, complete, settings) for start in starts]
    sound = [fit for fit in fits if not em.is_collapsed(fit.mixture, rows)]
    return em.most_likely(sound or fits, rows)
