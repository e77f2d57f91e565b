"""The forecasting methods that Auto weighs. To add one, add its line to `CANDIDATES`.

tests/benchmarks/ablation.py learns the priors, and shows what each line is worth.
"""

from functools import partial

from forewave.ensemble import methods
from forewave.ensemble.candidate import Candidate
from forewave.ensemble.methods import (
    adjusted,
    analogues,
    at_least,
    burg,
    forward,
    forward_backward,
    from_long_pass,
    of_differences,
    of_logs,
    rest,
)
from forewave.models.ar.quick import fit_burg
from forewave.models.naive import Naive
from forewave.models.sinusoids.model import fit_sinusoids
from forewave.models.smoothing import fit_damped
from forewave.models.theta import fit_theta

# Families, which share all but a name, a label, a fit and a prior.
_plain = partial(Candidate, suits=at_least(1, real=False))
_ar = partial(Candidate, suits=at_least(8, real=False), finding="its own recent values")
_burg = partial(_ar, options=methods.burg_options)
_ample_ar = partial(_ar, suits=at_least(100, real=False))
_complex_ar = partial(_ar, suits=methods.is_complex)
_changes = partial(_ar, finding="its recent changes", options=methods.difference_options)
_analogues = partial(Candidate, suits=at_least(100), finding="similar stretches of its past")
_profile = partial(Candidate, suits=methods.seasonal, finding="its recent level", seasons="all")
_cycle = partial(_profile, seasons="shortest")
_trend = partial(Candidate, suits=at_least(4, most=20_000), finding="its level and trend", seasons="all")
_arma = partial(_trend, suits=methods.suits_arma, seasons="shortest", options=methods.arma_options)
_fixed = partial(_trend, suits=lambda context: methods.seasonal(context) and len(context.history) <= 200)
_rate = partial(
    _trend, suits=lambda context: context.sparse, finding="its rate of demand", exact=methods.is_random_demand
)
_tones = partial(
    Candidate,
    suits=at_least(18),
    finding="a few sinusoids",
    every=3,
    refit=fit_sinusoids,
    exact=methods.are_pure_tones,
    idle=lambda model: not model.shape.tones,
)
_line = methods.on_a_line(burg(0.25, 100, best=True))

# The naive forecast comes first. Of two exact fits the earlier is taken.
CANDIDATES = (
    _plain("last-value", "Last value", lambda h, _: Naive.of(h), 5, finding="its last value", exact=methods.is_a_walk),
    _tones("sinusoids", "Sinusoids", lambda h, _: fit_sinusoids(h), 1),
    _plain("mean", "Mean", lambda h, _: fit_burg(h.values, 0), 1, finding="its mean", exact=methods.is_white),
    _burg("ar", "AR, order by AIC", from_long_pass(1 / 3, 600, penalty=2), 1.5, exact=methods.is_low_order),
    _burg("short-ar", "Short AR", from_long_pass(0.02, 100), 1.5),
    _burg("long-ar", "Long AR", from_long_pass(*methods.LONGEST), 0.5),
    _ample_ar("recent-ar", "AR of the last sixth", burg(0.25, 300, latest=1 / 6), 0.5),
    _ample_ar("medium-fb", "Medium AR, forward-backward", forward_backward(0.12, 200), 4),
    _ar("long-fb", "Long AR, forward-backward", forward_backward(0.3, 500), 1.5),
    _ample_ar("recent-fb", "AR of the last quarter", forward_backward(0.3, 250, latest=1 / 4), 0.5),
    _complex_ar("short-forward", "Short AR, forward", forward(0.1, 30, penalty=2), 4),
    _complex_ar("long-forward", "Long AR, forward", forward(0.3, 300, penalty=0), 4),
    _changes("long-differences", "Long AR of differences", of_differences(burg(0.3, 600)), 1.5, every=2),
    _analogues("analogues-10", "Analogues of 10 points", analogues(10, levelled=False), 0.4),
    _analogues("analogues-20", "Analogues of 20 points", analogues(20), 0.7),
    _analogues("analogues-40", "Analogues of 40 points", analogues(40, ridge=1.0), 1),
    _analogues("analogues-160", "Analogues of 160 points", analogues(160, ridge=0.2), 1),
    _profile("profile", "Seasonal profile", adjusted(rest(7, 2.2), 12, relative=False), 1),
    _profile("relative-profile", "Relative seasonal profile", adjusted(rest(3, 0)), 1),
    _cycle("shortest-profile", "Profile of the shortest season", adjusted(rest(7, 2.2), 12, most=1), 1),
    _cycle("last-cycle", "Last cycle", lambda h, context: Naive.of(h, context.period), 1, finding="its last cycle"),
    _arma("seasonal-arma", "Seasonal ARMA", of_logs(methods.seasonal_arma), 5),
    _trend("theta", "Theta", adjusted(of_logs(lambda h, _: fit_theta(h))), 25, suits=at_least(4, most=500)),
    _trend("damped-trend", "Damped trend", adjusted(lambda h, _: fit_damped(h)), 1, every=2),
    _trend("growth", "AR of growth", adjusted(of_logs(of_differences(burg(0.1, 30)))), 2),
    _trend("trend", "Trend and AR", adjusted(_line), 1.5, suits=at_least(4)),
    _fixed("fixed-season", "Trend, fixed season and AR", adjusted(_line, 1000, relative=False, clip=2.5), 15),
    _rate("rate", "Rate of demand", methods.demand_rate, 100),
)
