"""Times statsmodels on one file, and prints what peers.R does."""

import sys
import time

import pandas as pd
from statsmodels.miscmodels.ordinal_model import OrderedModel

data = pd.read_csv(sys.argv[1], dtype={"reader": str, "case": str})
start = time.perf_counter()
terms = pd.get_dummies(data[["modality", "reader", "case"]], drop_first=True, dtype=float)
fit = OrderedModel(data["score"], terms, distr="logit").fit(method="bfgs", maxiter=5000, disp=False)
print(time.perf_counter() - start, fit.params["modality_B"], fit.bse["modality_B"])
