"""The arithmetic that turns spectra into predictions."""

from msgspec import Struct
from msgspec.structs import replace

from wavesift.arrays import Matrix, Vector
from wavesift.dataset.scales import Transform, restored
from wavesift.model.radial import Radial
from wavesift.preprocessing.chain import Chain, apply, folded
from wavesift.spectra.axis import Axis


class Term(Struct, frozen=True, forbid_unknown_fields=True):
    """Preprocessed spectra times coefficients."""

    steps: Chain
    coef: Vector  # (channel,)

    def __call__(self, X: Matrix, axis: Axis) -> Vector:
        return apply(self.steps, X, axis) @ self.coef


class Predictor(Struct, frozen=True, forbid_unknown_fields=True):
    """An intercept, linear terms (one for PLS) and, in a non-linear model, a radial part."""

    axis: Axis  # the raw channels that it reads
    intercept: float
    terms: tuple[Term, ...]
    radial: Radial | None = None
    transform: Transform | None = None  # the scale that all those are on
    later_terms: tuple[Term, ...] = ()  # a transfer's, added in the lab's unit

    def __call__(self, X: Matrix) -> Vector:
        """Predict from raw spectra on `axis`; NaN for those that preprocessing cannot handle."""
        if self.radial:
            coefs: dict[Chain, Vector] = {}
            for term in self.terms:
                coefs[term.steps] = coefs.get(term.steps, 0) + term.coef
            value = self.radial(X, self.axis, coefs)
        else:
            first, *others = (term(X, self.axis) for term in self.terms)
            value = sum(others, first)
        value = restored(self.transform, value + self.intercept)
        return sum((term(X, self.axis) for term in self.later_terms), value)

    def plus(self, term: Term) -> "Predictor":
        """Return the predictor that adds this term to its predictions."""
        if self.transform:
            return replace(self, later_terms=(*self.later_terms, term))
        return replace(self, terms=(*self.terms, term))

    def folded(self) -> dict[Chain, Vector]:
        """Return the coefficients for each preprocessing that cannot be folded into them."""
        merged: dict[Chain, Vector] = {}
        for term in self.terms:
            steps, coef = folded(term.steps, term.coef, self.axis)
            merged[steps] = merged.get(steps, 0) + coef
        return merged
