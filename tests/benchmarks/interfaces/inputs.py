"""Random inputs of a given size, in each form that users hold them in."""

import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import polars as pl

FORMS = {
    "array": np.asarray,
    "float32": lambda x: x.astype(np.float32) if x.dtype.kind == "f" else x,
    "list": np.ndarray.tolist,
    "pandas": lambda x: pd.Series(x) if x.ndim == 1 else pd.DataFrame(x),
    "Polars": lambda x: pl.Series(x) if x.ndim == 1 else pl.DataFrame(x, orient="row"),
}
FILES = {"CSV": pl.DataFrame.write_csv, "Parquet": pl.DataFrame.write_parquet}


@lru_cache(8)
def _gamma(name, shape, seed):
    return np.random.default_rng([zlib.crc32(name.encode()), seed]).gamma(2, 20, shape)


@dataclass
class Inputs:
    n: int
    form: str = "array"
    seed: int = 0
    has_forms: bool = False
    """Whether the case has asked for anything that depends on the form."""

    def draw(self, name, *shape):
        """Positive floats of full precision, of which a tenth exceed 77.8."""
        return _gamma(name, shape or self.n, self.seed)

    def held(self, array):
        """The array as the user holds it."""
        self.has_forms = True
        return FORMS[self.form](array)

    def column(self, name="scores", *shape):
        return self.held(self.draw(name, *shape))

    def labels(self, kinds):
        return (self.draw("labels") * 10**6).astype(int) % kinds

    def regression(self, features, tests=1):
        """Training features and outcomes as the user holds them, and an array of test rows."""
        X = self.draw("X", self.n, features)
        y = X.sum(axis=1) + self.draw("noise")
        return self.held(X), self.held(y), self.draw("tests", tests, features)

    def file(self, name, **columns):
        """The path of a new file in the current folder."""
        self.has_forms, path = True, f"{name}.{self.form.lower()}"
        FILES[self.form](pl.DataFrame(columns), path)
        return path
