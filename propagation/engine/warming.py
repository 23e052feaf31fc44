"""Compiles every kernel, or loads it from Numba's cache, ahead of the first request."""

from . import calibrated
from .events import EventLog
from .evidence import gather
from .hierarchy import Hierarchy
from .models import make_model
from .parameters import Parameters
from .scope import Scope


def warm_up() -> None:
    links = [(1, 0), (2, 0), (3, 1), (3, 2), (4, 3), (5, 4)]
    scope = Scope(Hierarchy(list("abcdef"), links, deprecated=[concept == 4 for concept in range(6)]))
    evidence = gather(EventLog.from_rows([{"concept": 5, "rating": 5}]), scope, Parameters())
    for parameters in (Parameters(max_p=2), Parameters()):
        model = make_model(scope, parameters)
        interest = model.profile(evidence, 0).interest
    model.matrix(evidence, 0, [0])
    model.top(evidence, 0, 1)
    scope.branch_mean(interest, scope.branch(0))
    scope.branch_peak(scope.leaf_count)
    scope.distance_range()
    calibrated.warm_up(scope)
