"""Documents as matrices, with scikit-learn's interface. Each takes a `Corpus`, token lists or texts."""

from fastvec.core.optional import optional_module

optional_module("sklearn", "text")

from fastvec.features.bags import BagOfWords, Tfidf  # noqa: E402
from fastvec.features.labels import LabelEncoding, OneHotEncoding  # noqa: E402
from fastvec.features.means import MeanVectors  # noqa: E402

__all__ = ["BagOfWords", "LabelEncoding", "MeanVectors", "OneHotEncoding", "Tfidf"]
