"""Wrappers for the libraries that the extra ``dev`` does not install. make_peers.py uses them.

They need torchcp, puncc, darts, statsforecast and sktime. Each forecaster predicts 0 for a series
whose values are the scores, so that its errors are the scores.
"""

import runpy
from fractions import Fraction
from importlib.metadata import distribution

import numpy as np
import pandas as pd
import torch
from darts import TimeSeries
from darts.models import ConformalNaiveModel, LinearRegressionModel
from deel.puncc.api import nonconformity_scores, prediction_sets
from deel.puncc.api.calibration import BaseCalibrator
from sktime.forecasting import conformal
from sktime.forecasting.dummy import ForecastKnownValues
from statsforecast.models import SeasonalNaive
from statsforecast.utils import ConformalIntervals

# Importing TorchCP needs its compiled extras. The function that its split predictors call does not.
TORCHCP = runpy.run_path(str(distribution("torchcp").locate_file("torchcp/utils/common.py")))
DARTS_ZERO = LinearRegressionModel(lags=1).fit(TimeSeries.from_values(np.zeros(9)))


def torchcp_threshold(scores, alpha):
    return TORCHCP["calculate_conformal_value"](torch.from_numpy(scores), alpha)


def puncc_threshold(scores, alpha):
    calibrator = BaseCalibrator(
        nonconf_score_func=nonconformity_scores.absolute_difference,
        pred_set_func=prediction_sets.constant_interval,
    )
    calibrator.fit(y_true=scores, y_pred=np.zeros(len(scores)))
    return calibrator.calibrate(alpha=alpha, y_pred=np.zeros(1))[1]


def darts_threshold(scores, alpha):
    model = ConformalNaiveModel(DARTS_ZERO, [alpha / 2, 0.5, float(1 - Fraction(str(alpha)) / 2)])
    series = TimeSeries.from_values(np.r_[0, scores])
    return model.predict(1, series, predict_likelihood_parameters=True).values()[0, -1]


def statsforecast_threshold(scores, confidence):
    season = np.zeros(len(scores) + 1)
    model = SeasonalNaive(len(season), prediction_intervals=ConformalIntervals(len(scores), h=1))
    level = round(100 * confidence)
    return model.forecast(np.r_[season, scores], h=1, level=[level])[f"hi-{level}"]


def sktime_threshold(scores, confidence, **method):
    zero = ForecastKnownValues(pd.Series(np.zeros(len(scores) + 4)))
    model = conformal.ConformalIntervals(zero, initial_window=1, **method)
    model.fit(pd.Series(np.r_[0, 0, scores]), fh=[1])
    return model.predict_interval(coverage=confidence).iloc[0, 1]


def sktime_conformal(scores, confidence):
    return sktime_threshold(scores, confidence, method="conformal")


SIZES = {"min_score": 0, "min_n": 1}
SLOW = {"min_score": 0, "min_n": 9, "max_n": 20, "alphas": [0.1, 0.2], "infinite": False}
PEERS = [
    ("TorchCP `calculate_conformal_value`", "threshold", torchcp_threshold, {}),
    ("puncc `BaseCalibrator`", "threshold", puncc_threshold, SIZES),
    ("darts `ConformalNaiveModel`", "threshold", darts_threshold, SLOW),
    (
        "statsforecast `ConformalIntervals`",
        "threshold",
        statsforecast_threshold,
        SLOW | {"confidence": True},
    ),
    (
        'sktime `ConformalIntervals(method="conformal")`',
        "threshold",
        sktime_conformal,
        SLOW | {"confidence": True},
    ),
]
