"""Print each person's interest in each relevant concept as CSV, from a hierarchy and a feedback table."""

import argparse
import re
import sys

from core.tables import csv_lines
from propagation.engine import gather, make_model, rank
from propagation.engine.calibrated import fit
from propagation.file_commands import add_shared_arguments, load_inputs

# Scripts join on these ids, so ones such as @ann or +4420, which cannot call anything, stay as they are.
HARMLESS_ID = re.compile(r"[+\-@]?[\w.:/#-]+")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)


def run(options: argparse.Namespace) -> None:
    inputs = load_inputs(options)
    scope = inputs.scope
    evidence = gather(
        inputs.log, scope, inputs.parameters, weights=inputs.weights, at=inputs.at, tags=inputs.tags
    )
    model = make_model(
        scope, inputs.parameters, fit(evidence) if inputs.parameters.model == "calibrated" else None
    )
    concepts = list(map(csv_cell, scope.hierarchy.ids))
    write = sys.stdout.buffer.write
    write(b"person,concept,interest\n")
    for person in inputs.reported:
        interest = model.profile(evidence, person).interest
        ranked = rank(interest, scope.hierarchy, scope.relevant, options.top)
        values = (interest[ranked] + 0.0).tolist()  # -0 becomes 0
        texts = {value: repr(value) for value in set(values)}  # siblings share values, and repr is slow
        name = csv_cell(inputs.people[person])
        rows = zip(ranked.tolist(), values, strict=True)
        write("".join([f"{name},{concepts[concept]},{texts[value]}\n" for concept, value in rows]).encode())


def csv_cell(text: str) -> str:
    return text if HARMLESS_ID.fullmatch(text) else next(csv_lines([text], []))[:-1]
