"""Make the example files for full conformal prediction from data that scikit-learn ships.

Diabetes: Efron, Hastie, Johnstone and Tibshirani (2004).
Run it from the project's root: python docs/examples/make_full.py
"""

from pathlib import Path

from sklearn.datasets import load_diabetes

HERE = Path(__file__).parent

if __name__ == "__main__":
    patients = load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": "y"})
    patients[:15].to_csv(HERE / "diabetes_train.csv", index=False, float_format="%g")
    patients[100:130].to_csv(HERE / "diabetes_test.csv", index=False, float_format="%g")
