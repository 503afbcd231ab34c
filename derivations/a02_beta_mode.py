"""The mode of the Beta distribution.

Let θ ~ Beta(p, q). Find the mode from the first two derivatives of the log density. When is it an interior mode?
"""

import sympy as sp

from bayes_sym import Model, Sheet


def solve(sheet: Sheet) -> None:
    model = Model("theta ~ Beta(p, q)")
    theta = sp.Symbol("theta")
    log_density = sp.expand_log(sp.log(model.derive("theta", verify=False).expression), force=True)

    slope = sheet.claim("slope", model, "diff(log(p(theta)), theta)", log_density.diff(theta))
    sheet.claim("curvature", model, "diff(log(p(theta)), theta, theta)", log_density.diff(theta, 2))

    (root,) = sp.solve(slope.expression, theta)
    interior = model.derive("Mode[theta]", verify=False).conditions
    reason = "the slope vanishes here, and the curvature is negative throughout"
    sheet.claim("mode", model, "Mode[theta]", root, because=reason, assuming=interior)

    sheet.note("Without these conditions the density is greatest at an end of the interval, as it is for Beta(1, 3).")
    sheet.derive(
        "boundary_mode", Model("theta ~ Beta(1, 3)"), "Mode[theta]", title="A mode on the boundary", steps=False
    )
