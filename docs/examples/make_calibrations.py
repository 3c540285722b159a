"""Make the example calibration files from data that scikit-learn ships.

Diabetes: Efron, Hastie, Johnstone and Tibshirani (2004). Digits: Alpaydin and Kaynak (UCI).
Run it from the project's root: python docs/examples/make_calibrations.py
"""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_diabetes, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, QuantileRegressor

HERE = Path(__file__).parent


def diabetes():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    order = np.random.default_rng(1).permutation(len(y))
    train, rest = order[:180], order[180:]
    calibrating = np.arange(len(rest)) < 119

    def predicted(model):
        return model.fit(X[train], y[train]).predict(X[rest])

    centre = predicted(LinearRegression())
    scores = pl.DataFrame({"patient": rest, "score": np.abs(y[rest] - centre)}).filter(calibrating)
    scores.write_csv(HERE / "diabetes_scores.csv")
    bands = np.array(["under 30", "30-44", "45-59", "60-74", "75+"])
    pl.DataFrame(
        {
            "patient": rest,
            "split": np.where(calibrating, "cal", "test"),
            "age": bands[np.digitize(X[rest, 0], [30, 45, 60, 75])],
            "y": y[rest],
            "pred": centre,
            "q05": predicted(QuantileRegressor(quantile=0.05, alpha=0)),
            "q95": predicted(QuantileRegressor(quantile=0.95, alpha=0)),
        }
    ).write_csv(HERE / "diabetes_predictions.csv", float_precision=2)


def digits():
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(1).permutation(len(y))
    train, held_out = order[:900], order[900:1099]
    forest = RandomForestClassifier(20, random_state=1).fit(X[train], y[train])
    chances = forest.predict_proba(X[held_out])
    columns = {"label": y[held_out]} | {f"p_{digit}": chances[:, digit] for digit in range(10)}
    pl.DataFrame(columns).write_csv(HERE / "digits_probabilities.csv", float_precision=2)


if __name__ == "__main__":
    diabetes()
    digits()
