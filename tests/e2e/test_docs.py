"""The manual keeps up with the program."""

import json
import re

from harness import ROOT

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def test_every_notice_code_is_explained():
    source = "".join(file.read_text() for stage in ("host", "runner") for file in (ROOT / "src" / stage).glob("*.cpp")
                     if file.stem != "checkup")
    opening = r'(?:Notice|notices\.push_back\(|add\(\{|return |(?:failure|worker|broker) = )'
    codes = set(re.findall(opening + r'\s*\{"([a-z_]+)",\s*(?!"")', source))
    explained = set(re.findall(r"`([a-z_]+)`", (ROOT / "docs/troubleshooting.md").read_text()))
    assert len(codes) > 25 and codes - {"error", "harness", "machine", "middleware"} <= explained


def test_every_setting_and_key_of_a_result_is_explained(mwbench):
    keys = set(json.loads(mwbench("generate", "schema").stdout)["properties"])
    assert keys <= set(re.findall(r'[`"]([$a-z_]+)[`"]', (ROOT / "docs/scenarios.md").read_text()))
    run = mwbench.run("ping-pong", "-t", "shm", "--count", 10)
    keys = {*run.summary, *run.trial, *run.trial["rtt_ns"], *run.trial["conditions"], *run.samples()[0]}
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs/results.md").read_text()))


def test_every_link_leads_to_a_file():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
