"""Write puncc_intervals.csv: puncc 0.9.3's 90% intervals on its own calibration rows.

The data is scikit-learn's copy of the diabetes study of Efron, Hastie, Johnstone and Tibshirani.
"""

from pathlib import Path

import polars as pl
from deel.puncc.api.prediction import BasePredictor
from deel.puncc.regression import SplitCP
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

X, y = load_diabetes(return_X_y=True)
model = SplitCP(BasePredictor(Ridge().fit(X[:200], y[:200]), is_trained=True), train=False)
X_cal, y_cal = X[200:299], y[200:299]
model.fit(X_calib=X_cal, y_calib=y_cal)
_, lower, upper = model.predict(X_cal, alpha=0.1)
frame = pl.DataFrame({"y": y_cal, "lower": lower, "upper": upper})
frame.write_csv(Path(__file__).with_name("puncc_intervals.csv"))
