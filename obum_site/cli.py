"""The `obum` command: file commands run without Django, all others through it."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module

lazy from django.core.management import execute_from_command_line
lazy from django.db import OperationalError, ProgrammingError

from core.errors import InputError
from obum_site.loading import loading_for_good

FILE_COMMANDS = {
    "describe": "ontology_admin.describe",
    "propagate": "propagation.propagate_command",
    "evaluate": "studies.evaluate_command",
    "classify": "recommender.classify_command",
}


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "help"
    atexit.register(gc.freeze)  # or Python would search all its modules for garbage before it ends
    try:
        if name in FILE_COMMANDS:
            _run_file_command(name)
        else:
            _run_django_command(name)
        sys.stdout.flush()
    except InputError as error:
        sys.exit(f"obum {name}: {error}")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _run_file_command(name: str) -> None:
    with loading_for_good():
        command = import_module(FILE_COMMANDS[name])
    parser = argparse.ArgumentParser(prog=f"obum {name}", description=command.__doc__)
    command.add_arguments(parser)
    command.run(parser.parse_args(sys.argv[2:]))


def _run_django_command(name: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "obum_site.settings"
    try:
        execute_from_command_line(["obum", *sys.argv[1:]])
    except (OperationalError, ProgrammingError) as error:
        advice = "If this installation is new or was upgraded, run `serve` or `migrate` first."
        raise InputError(f"The database cannot be used ({str(error).strip()}). {advice}") from error
    if name in ("help", "--help", "-h") and len(sys.argv) <= 2:
        print("\n[on plain files]", *FILE_COMMANDS, sep="\n    ")
