"""Regions of highest posterior density.

A credible set holds θ with the stated posterior probability. A confidence interval, once the data are in, makes no such
claim: its level belongs to the procedure. The HPD region is the credible set on which the density exceeds some level.
Find the 90% region for the posterior Beta(38.4, 42.6), and show that no credible set is shorter. Then find the region
for a posterior with two peaks.
"""

import numpy as np

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    posterior = Model("theta ~ Beta(38.4, 42.6); assume 0 < l < u < 1, 0 < s < 0.1")
    region = sheet.derive("interval", posterior, "HPD(0.9)[theta]", title="The 90% region", steps=False)
    sheet.figure("interval", region, "The 90% HPD region of Beta(38.4, 42.6).")

    ((lo, hi),) = np.array(region.value, dtype=float).round(12)
    ends = {"l": lo, "u": hi}
    sheet.derive("mass", posterior, "P[l < theta < u]", ends, title="Its mass", steps=False)
    sheet.derive("ends", posterior, "p(theta = l)/p(theta = u)", ends, title="The density at its ends", steps=False)

    lower, upper = "Quantile(s)[theta]", "Quantile(s + 0.9)[theta]"
    step = f"diff({upper} - {lower}, s) = 1/p(theta = {upper}) - 1/p(theta = {lower})", "a quantile inverts the CDF"
    sheet.prove("shortest", posterior, step, title="The length of a 90% interval with mass s to its left")
    sheet.note(
        "So the shortest interval has ends of equal density. No other set is shorter either: it would trade mass "
        "inside the region for as much outside, where the density is lower and that mass takes more room."
    )
    tails = "Quantile(0.95)[theta] - Quantile(0.05)[theta]"
    sheet.derive("equal_tails", posterior, tails, title="The length of the interval with equal tails", steps=False)
    sheet.note(f"The HPD interval is shorter, if only just: its length is {hi - lo:.6f}.")

    two_peaks = Model("theta ~ 0.6*Beta(10, 30) + 0.4*Beta(30, 10)")
    union = sheet.derive("union", two_peaks, "HPD(0.9)[theta]", title="Two peaks", steps=False)
    sheet.figure("union", union, "With two peaks, the 90% HPD region is a union of intervals.")
