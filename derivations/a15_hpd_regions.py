"""Regions of highest posterior density.

A credible set holds θ with the stated posterior probability. A confidence interval, once the data are in, makes no such
claim: its level belongs to the procedure. The HPD region is the credible set on which the density exceeds some level.
Find the 90% region for the posterior Be(38.4, 42.6), and show that no credible set is shorter. Then find the region for
a posterior with two peaks.
"""

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    posterior = Model("theta ~ Beta(38.4, 42.6)")
    region = sheet.derive("interval", posterior, "HPD(0.9)[theta]", title="The 90% region", steps=False)
    sheet.figure("interval", region, "The 90% HPD region of Be(38.4, 42.6).")

    assert region.value is not None
    lo, hi = (f"{float(end):.12f}" for end in region.value[0])
    sheet.note(
        "Moving a little mass m from inside the region to outside changes the length by m divided by the density "
        "outside, less m divided by the density inside. That is positive, so the HPD region is the shortest. "
        "In particular its ends have equal density."
    )
    ends = {"l": lo, "u": hi}
    sheet.derive("mass", posterior, "P[l < theta < u]", ends, title="Its mass", steps=False)
    sheet.derive("ends", posterior, "p(theta = l)/p(theta = u)", ends, title="The density at its ends", steps=False)
    tails = "Quantile(0.95)[theta] - Quantile(0.05)[theta]"
    sheet.derive("equal_tails", posterior, tails, title="The length of the interval with equal tails", steps=False)
    sheet.note(f"The HPD interval is shorter, if only just: its length is {float(hi) - float(lo):.6f}.")

    two_peaks = Model("theta ~ 0.6*Beta(10, 30) + 0.4*Beta(30, 10)")
    union = sheet.derive("union", two_peaks, "HPD(0.9)[theta]", title="Two peaks", steps=False)
    sheet.figure("union", union, "With two peaks, the 90% HPD region is a union of intervals.")
