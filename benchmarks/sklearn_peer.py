"""The core of `evaluate` as pandas and scikit-learn would do it: TABLE REPLICATES OUT."""

import sys

import numpy as np
import pandas
from sklearn.metrics import average_precision_score, matthews_corrcoef, roc_auc_score


def main(path: str, replicates: str, output: str) -> None:
    table = pandas.read_csv(path)
    labels, (gene, names) = table.pop("label"), pandas.factorize(table.pop("gene"), sort=True)
    random, count = np.random.default_rng(0), len(names)
    draws = (random.integers(count, size=count) for _ in range(int(replicates)))
    weightings = [None, *(np.bincount(drawn, minlength=count)[gene] for drawn in draws)]
    rows = []
    for method, scores in table.items():
        for metric, measure, values in (
            ("auroc", roc_auc_score, scores),
            ("auprc", average_precision_score, scores),
            ("mcc", matthews_corrcoef, scores > 0.5),
        ):
            value, *resampled = (measure(labels, values, sample_weight=w) for w in weightings)
            bounds = np.quantile(resampled or [np.nan], [0.025, 0.975])
            rows.append((method, "own", metric, value, *bounds))
    columns = ["method", "set", "metric", "value", "low", "high"]
    pandas.DataFrame(rows, columns=columns).to_csv(output, sep="\t", index=False, na_rep="NA")


if __name__ == "__main__":
    main(*sys.argv[1:])
