"""Runs `obum` commands under a memory cap: `python -m tests.bad_input.capped`, with OBUM_DATA_DIR set.

Each line of input is a JSON list of arguments, and each line of output says how that command ended. The
commands are forked from one process that has loaded Django, so their time is that of the refusal alone.
"""

import json
import os
import resource
import sys
import tempfile
import traceback

import django
from django.core.management import call_command
from django.db import connections

from obum_site import cli

MEMORY = 2048 * 1024 * 1024
CPU_SECONDS = 30


def become_command(arguments, output):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for stream in (1, 2):
        os.dup2(output.fileno(), stream)
    sys.argv, status = ["obum", *arguments], 0
    try:
        cli.main()
    except SystemExit as ending:
        print(ending.code)
        status = 1
    except BaseException:
        traceback.print_exc()
        status = 2
    sys.stdout.flush()
    os._exit(status)


def run(arguments):
    with tempfile.TemporaryFile() as output:
        if not (child := os.fork()):
            become_command(arguments, output)
        _, status, usage = os.wait4(child, 0)
        output.seek(0)
        return {
            "status": os.waitstatus_to_exitcode(status),
            "output": output.read(20_000).decode(errors="replace"),
            "seconds": usage.ru_utime + usage.ru_stime,
            "megabytes": usage.ru_maxrss // 1024,
        }


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "obum_site.settings"
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=False)
    connections.close_all()
    for line in sys.stdin:
        print(json.dumps(run(json.loads(line))), flush=True)
