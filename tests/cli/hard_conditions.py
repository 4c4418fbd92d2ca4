"""Runs warpmend under caps on memory and time, and on a machine that is short of something."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import WARPMEND

# AddressSanitizer reserves terabytes of address space, and is several times slower.
SANITIZED = WARPMEND.exists() and re.search(rb"__[at]san_init", WARPMEND.read_bytes()) is not None
SECONDS = 300 if SANITIZED else 60


def capped_line(*arguments, memory_mib=2048, before=()):
    cap = [] if SANITIZED else ["prlimit", f"--as={memory_mib << 20}"]
    return [*before, *cap, WARPMEND, *arguments]


def capped(user, *arguments, memory_mib=2048, before=(), **options):
    options = {"timeout": SECONDS, "stdin": subprocess.DEVNULL} | options
    return user.run(*capped_line(*arguments, memory_mib=memory_mib, before=before), **options)


def start(user, *arguments, memory_mib=2048, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(
        capped_line(*arguments, memory_mib=memory_mib), cwd=user.folder, env=user.env, **options
    )


def assert_refused(result, cause):
    assert (result.returncode, cause in result.stderr) == (2, True), result.stdout + result.stderr


def without_privileges():
    """What goes before a command so that permissions bind it, even as root."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"], check=False).returncode != 0:
        pytest.skip("needs setpriv, to give up root's rights")
    return prefix


def on_small_disk(folder, kibibytes):
    """What goes before a command so that, for it alone, `folder` is a disk of that size."""
    mounting = f'mount -t tmpfs -o size={kibibytes}k small "$0" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounting, folder]
    if subprocess.run([*prefix, "true"], check=False, capture_output=True).returncode != 0:
        pytest.skip("needs user namespaces, to mount a small disk")
    return prefix


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
