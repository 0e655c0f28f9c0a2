"""doctor, and what an installation holds."""

import json
import subprocess

import jsonschema
import pytest

from harness import BUILD, MIDDLEWARES, ROOT
from test_scheduling import UNPRIVILEGED


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True)
    return folder


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    assert done.stderr == ""
    return done.stdout


def test_doctor_names_what_is_missing_and_its_fix(mwbench):
    text = mwbench("doctor", prefix=UNPRIVILEGED["prefix"], preexec_fn=UNPRIVILEGED["preexec_fn"]).stdout
    for words in ["99 is refused", "rtprio 99", "memlock unlimited", "cannot be held off", "p99", *MIDDLEWARES]:
        assert words in text


def test_the_installed_program_needs_no_checkout(prefix):
    assert "paper/watermark" in output_of(prefix / "bin/mwbench", "list", cwd="/")


def test_the_man_page_has_every_flag_and_no_warning(prefix, mwbench):
    page = output_of("groff", "-man", "-Tascii", "-P-cbou", "-ww", prefix / "share/man/man1/mwbench.1")
    flags = {word for word in mwbench("run", "--help").stdout.split() if word.startswith("--")} - {"--help"}
    assert len(flags) > 25 and flags <= set(page.split()) and "path=udp|shm|data-sharing" in page


@pytest.mark.parametrize("typed, expected", [
    ("mwbench cap", "capacity"), ("mwbench run ping", "ping-pong"), ("mwbench run x --cpu-i", "--cpu-idle"),
    ("mwbench run x -t rabb", "rabbitmq")])
def test_bash_and_fish_complete(prefix, typed, expected):
    bash = '. "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _mwbench; echo "${COMPREPLY[@]}"'
    assert output_of("bash", "-c", bash, prefix / "share/bash-completion/completions/mwbench", typed) == expected + "\n"
    fish = output_of("fish", "--no-config", "-c", "source $argv[1]; complete --do-complete $argv[2]",
                     prefix / "share/fish/vendor_completions.d/mwbench.fish", typed, cwd=prefix)
    assert fish.split()[0] == expected


def test_zsh_gets_the_flags_of_its_subcommand(prefix):
    script = '_arguments() { print -l -- "$@" }; words=(mwbench compare -); CURRENT=3; . "$0"'
    specs = output_of("zsh", "-fc", script, prefix / "share/zsh/vendor-completions/_mwbench")
    assert "*--threshold[" in specs and "--size" not in specs


def test_the_schema_takes_the_shipped_scenarios_and_no_misspelt_key(prefix):
    schema = json.loads((prefix / "share/mwbench/scenario.schema.json").read_text())
    files = list((ROOT / "scenarios").rglob("*.json"))
    assert len(files) == 15
    for file in files:
        jsonschema.validate(json.loads(file.read_text()), schema)
    for wrong in [{"subscribrs": 2}, {"count": [1, 2]}, {"streams": {"a": {"priority": 1}}},
                  {"transport_options": {"mqtt": {"qso": 1}}}]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"pattern": "echo", "size": 8, **wrong}, schema)
