"""Compiling every kernel, or loading it from Numba's cache, so that no request has to."""

from propagation import engine
from recommender import ranking
from studies.evaluation import measures


def compile_kernels() -> None:
    for module in engine, ranking, measures:
        module.warm_up()
