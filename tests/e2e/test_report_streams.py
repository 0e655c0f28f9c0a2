"""Every view of streams, fan-in, zero-copy and several hosts, on real results that are given known figures."""

import copy
import json
import re

import pytest

from browser import charts_in, heights
from harness import Mwbench
from large_results import scaled, write_summary

STREAMS = {"pattern": "one-way", "duration": "0.2s", "warmup": 0, "transports": ["tcp", "shm"], "streams": {
    "control": {"pattern": "echo", "size": 64, "rate": 1000, "alone": True, "budget": "p50<10s"},
    # Its settings equal the next one's, so only its name keeps the two apart.
    "left": {"size": "64KiB", "rate": 1000, "budget": "p50<10s,max<1ns"},
    "right": {"size": "64KiB", "rate": 1000, "budget": "p50<10s"}}}
MEDIANS = {("control-alone", "tcp"): 20_000, ("control", "tcp"): 50_000,
           ("control-alone", "shm"): 2_000, ("control", "shm"): 92_000,
           ("left", "tcp"): 300_000, ("left", "shm"): 100_000, ("right", "tcp"): 400_000, ("right", "shm"): 800_000}


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    program = Mwbench(tmp_path_factory.mktemp("real"))
    return program.run(program.scenario("rig.json", **STREAMS), "--format", "none", expect=1).summary


@pytest.fixture
def trials(real):
    known = copy.deepcopy(real["trials"])
    for trial in known:
        median = MEDIANS[trial["stream"], trial["label"]]
        trial["rtt_ns" if trial["rtt_ns"] else "latency_ns"].update(p50=median, p99=2 * median)
        trial["latency_ns"]["max"] = 5_000_000
        trial.update(status="ok", notices=[])
        trial["conditions"]["zero_copy"] = False
    return known


@pytest.fixture
def save(real, tmp_path):
    return lambda name, trials: write_summary(tmp_path / name, real, trials)


def table_under(title, text):
    """The cells of a terminal's table, with its header."""
    lines = text[text.index(title):].split("\n\n")[0].splitlines()[1:]
    return [re.split(" {2,}", line.strip()) for line in lines]


def repeated(trials, factor=1.0):
    return [copy.deepcopy({**scaled(trial, factor * (1 + i / 1000)), "repeat": i + 1})
            for trial in trials for i in range(10)]


def across_hosts(trials, environment, error_ns):
    """As if the subscribers had run on a host with another clock."""
    trials = copy.deepcopy(trials)
    clock = {"offset_ns": 3 * 10**9, "error_ns": error_ns, "drift_ppm": 50.0}
    facts = {name: value for name, value in environment.items() if name != "versions"}
    for trial in trials:
        trial.update(clock_error_ns=error_ns, hosts=[
            {"roles": ["publisher"], "launched": False, "address": "127.0.0.2", "environment": facts, "clock": None},
            {"roles": ["subscriber"], "launched": True, "address": "127.0.0.3",
             "environment": {**facts, "host": "robot"}, "clock": clock}])
    return trials


def verdicts(run):
    return {(row["stream"], row["verdict"]) for row in json.loads(run.stdout)["comparisons"]}


def test_each_stream_is_ranked_and_judged_by_itself(mwbench, trials, save):
    shown = mwbench("report", save("run", trials)).stdout
    for stream, ranked in [("left", [["shm", "100 µs"], ["tcp", "300 µs"]]),
                           ("right", [["tcp", "400 µs"], ["shm", "800 µs"]])]:
        assert [row[:2] for row in table_under(f"rig, stream {stream}:", shown)[1:3]] == ranked

    header, limits, *rows = table_under("rig: each stream against its budget", shown)[:4]
    assert header == ["transport", "control", "left", "right", "control-alone"]
    assert limits == ["budget", "p50<10s", "p50<10s, max<1ns", "p50<10s", "p50<10s"]
    assert [[cell.split(":")[0] for cell in row] for row in rows] == [
        [label, "held", "MISSED", "held", "held"] for label in ["shm", "tcp"]]


def test_the_delay_that_other_streams_add_is_tabled_and_charted(mwbench, trials, save, browser):
    folder = save("run", trials)
    assert table_under("add to the round trip of control", mwbench("report", folder).stdout)[1:3] == [
        ["tcp", "20.0 µs", "50.0 µs", "+30.0 µs", "40.0 µs", "100 µs", "+60.0 µs"],
        ["shm", "2.00 µs", "92.0 µs", "+90.0 µs", "4.00 µs", "184 µs", "+180 µs"]]

    browser.open(folder / "report.html", width=360)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    assert "each stream against its budget" in browser.evaluate("document.querySelector('h2').textContent")
    assert {cell[:6] for cell in browser.evaluate("[...document.querySelectorAll('td.bad')].map(td => td.innerText)")
            } == {"MISSED"}
    drawn = browser.evaluate("[...document.querySelectorAll('figure')].filter(figure => figure.textContent"
                             ".includes('other streams add')).map(figure => figure.textContent)")
    assert [re.findall(r"\+\d+ µs", text) for text in drawn] == [["+30 µs", "+90 µs"], ["+60 µs", "+180 µs"]]


def test_a_run_that_was_cut_short_gives_no_delay(mwbench, trials, save):
    for trial in trials:
        if (trial["stream"], trial["label"]) == ("control", "tcp"):
            trial["status"] = "failed"
    last = table_under("add to the round trip of control", mwbench("report", save("run", trials)).stdout)[2]
    assert (last[0], last[3], last[6:]) == ("tcp", "-", ["-", "failed"])


def test_the_trend_and_compare_keep_streams_apart(mwbench, trials, save):
    slower = [scaled(trial, 2 if trial["stream"] == "right" else 1) for trial in trials]
    folders = save("base", repeated(trials)), save("new", repeated(slower))
    shown = mwbench("report", *folders).stdout
    for stream, change in [("left", "+0.0%"), ("right", "+100.0%")]:
        assert {row[5] for row in table_under(f"rig, stream {stream}\n", shown)[1:]} == {change}
    assert verdicts(mwbench("compare", *folders, "--json", expect=1)) == {
        ("control", "no change"), ("control-alone", "no change"), ("left", "no change"), ("right", "regression")}


def test_a_change_in_one_stream_is_an_unlike_condition_for_the_others(mwbench, trials, save):
    base = save("base", repeated(trials))
    for trial in trials:
        if trial["stream"] == "right":
            trial["settings"]["size"] = 1 << 20
    compared = mwbench("compare", base, save("new", repeated(trials)), "--json", expect=4)
    assert {("control", "unjudged"), ("control-alone", "no change")} <= verdicts(compared)
    assert "stream right" in [difference["name"] for difference in json.loads(compared.stdout)["unlike"]]


def test_fan_in_is_charted_against_publishers(mwbench, browser):
    run = mwbench.run("sensor-fan-in", "-t", "tcp", "--publishers", "1,3", "--rate", 1000, "--count", 20,
                      "--warmup", 0, "--budget", "lost=0")
    by_count = sorted(run.trials, key=lambda trial: trial["settings"]["publishers"])
    charts = charts_in(browser.open(run.out / "report.html"))
    assert charts["p99 latency against publishers"]["tcp"] == [
        [trial["settings"]["publishers"], trial["latency_ns"]["p99"]] for trial in by_count]
    assert heights(charts["Median latency per publisher"]["tcp"]) == [
        path["latency_ns"]["p50"] for path in by_count[-1]["by_path"]]


def test_zero_copy_is_named_in_every_view(mwbench, trials, save, browser):
    for trial in trials:
        trial["conditions"]["zero_copy"] = trial["label"] == "shm"
    folder = save("run", repeated(trials))
    for words in [["report", folder], ["report", folder, "--markdown", "/dev/stdout"], ["report", folder, folder],
                  ["compare", folder, folder]]:
        shown = mwbench(*words).stdout
        assert "shm (zero-copy)" in shown and "tcp (zero-copy)" not in shown
    assert "shm (zero-copy) → tcp" in mwbench("compare", folder, "--base", "shm", "--new", "tcp", expect=1).stdout
    assert set(charts_in(browser.open(folder / "report.html"))["Latency by percentile"]) == {"tcp", "shm (zero-copy)"}


def test_the_clock_error_stands_beside_one_way_times_in_every_view(mwbench, real, trials, save, browser):
    folder = save("run", repeated(across_hosts(trials, real["environment"], 150_000)))
    bound = "±150 µs (too wide)"
    for words in [["report", folder, "--markdown", "/dev/stdout"], ["report", folder, folder],
                  ["compare", folder, folder]]:
        assert bound in mwbench(*words).stdout

    shown = mwbench("report", folder).stdout
    header, best, _, (winner,) = table_under("rig, stream left:", shown)
    assert best[header.index("clock error")] == bound and "within the clock error" in winner
    # Beside a figure ten times as large it is no longer too wide.
    assert table_under("each stream against its budget", shown)[2][2].endswith("±150 µs")
    assert "clock error" not in table_under("rig, stream control:", shown)[0]
    assert re.search(r"subscriber host +subscriber +127.0.0.3 +3.00 s +\+50.0 ppm +±150 µs +robot, ", shown)

    browser.open(folder / "report.html")
    subjects = browser.evaluate("[...document.querySelectorAll('.plot')].map(plot => plot.ariaLabel)")
    assert [bound in subject for subject in subjects] == [subject.startswith("Latency") for subject in subjects]


@pytest.mark.parametrize("factor, error_ns, verdict, status", [
    (1.2, 11_000, "inconclusive", 0), (0.8, 11_000, "inconclusive", 0), (1.2, 9_000, "regression", 1)])
def test_compare_calls_no_change_within_the_clock_error(mwbench, real, trials, save, factor, error_ns, verdict, status):
    one = [trial for trial in trials if (trial["stream"], trial["label"]) == ("left", "shm")]
    one = across_hosts(one, real["environment"], error_ns)
    compared = mwbench("compare", save("base", repeated(one)), save("new", repeated(one, factor)),
                       "--metric", "p50", "--json", expect=status)
    assert verdicts(compared) == {("left", verdict)}
    assert json.loads(compared.stdout)["comparisons"][0]["new"]["clock_error_ns"] == error_ns


def test_other_hosts_are_unlike_conditions_and_a_change_in_the_trend(mwbench, real, trials, save):
    spread = across_hosts(trials, real["environment"], 1000)
    local, base = save("a", repeated(trials)), save("b", repeated(spread))
    assert "hosts: local host → local host, subscriber host" in mwbench("compare", local, base, expect=4).stdout
    assert "hosts: none → local host; subscriber host" in mwbench("report", local, base).stdout

    for trial in spread:
        trial["hosts"][1]["clock"]["offset_ns"] = 5
    mwbench("compare", base, save("c", repeated(spread)))
    for trial in spread:
        trial["hosts"][1]["environment"]["cpu"] = "another"
    assert "subscriber host cpu: " in mwbench("compare", base, save("d", repeated(spread)), expect=4).stdout


def test_a_further_case_changes_no_condition_of_the_others(mwbench, trials, save):
    more = [{**trial, "settings": {**trial["settings"], "subscribers": 2}} for trial in trials]
    compared = mwbench("compare", save("base", repeated(trials)), save("new", repeated(trials + more)), "--json")
    assert {verdict for stream, verdict in verdicts(compared)} == {"no change"}


def test_a_median_that_the_clocks_made_negative_still_ranks_first(mwbench, real, trials, save):
    left = across_hosts([trial for trial in trials if trial["stream"] == "left"], real["environment"], 50_000)
    tcp = next(trial for trial in left if trial["label"] == "tcp")
    left.append({**tcp, "label": "quick", "latency_ns": {**tcp["latency_ns"], "p50": -2000}})
    shown = mwbench("report", save("run", left)).stdout
    assert [row[0] for row in table_under("rig, stream left:", shown)[1:]] == ["quick", "shm", "tcp"]
    assert "fastest" not in shown


def test_a_broken_repeat_does_not_qualify_the_figures_of_the_whole_ones(mwbench, real, trials, save):
    one = [trial for trial in trials if (trial["stream"], trial["label"]) == ("left", "shm")]
    ten = repeated(across_hosts(one, real["environment"], 1000))
    ten[-1].update(status="failed", clock_error_ns=5_000_000)
    ten[-1]["latency_ns"]["count"] = 3
    header, row = table_under("rig, stream left:", mwbench("report", save("run", ten)).stdout)
    assert (row[header.index("p99")], row[header.index("clock error")]) == ("201 µs", "±1.00 µs")


def test_a_trial_of_a_fixed_duration_is_advised_a_longer_one(mwbench, trials, save):
    folder = save("run", trials)
    assert "only the largest; raise --duration\n" in mwbench("report", folder).stdout
    assert "for p99.9; raise --duration" in mwbench("compare", folder, folder, "--metric", "p99.9", expect=4).stdout


def test_what_flatters_a_figure_is_said_beside_it(mwbench, trials, save):
    best = next(trial for trial in trials if (trial["stream"], trial["label"]) == ("left", "shm"))
    best["notices"] = [{"code": "load_stopped", "message": "", "remedy": ""}]
    best["messages"]["lost"] = 150
    best["latency_ns"]["count"] = 50
    folder = save("run", trials)
    assert "but it lost messages; its other streams ended early." in mwbench("report", folder).stdout
    assert table_under("rig, stream left\n", mwbench("report", folder, folder).stdout)[1][-1] == (
        "lost messages, other streams ended early, too few samples for p99")


def test_the_trend_shows_a_paced_median_beside_a_floods_throughput(mwbench, trials, save):
    paced = next(trial for trial in trials if (trial["stream"], trial["label"]) == ("left", "shm"))
    flood = {**paced, "settings": {**paced["settings"], "rate": None},
             "throughput": {**paced["throughput"], "received_per_s": 5000}}
    folder = save("run", [paced, flood, {**flood, "repeat": 2}])
    rows = table_under("rig, stream left\n", mwbench("report", folder, folder).stdout)[1:]
    assert [row[3:7] for row in rows] == [["100 µs", "100 µs", "+0.0%", "200 µs"],
                                          ["5.00k/s", "5.00k/s", "+0.0%", "200 µs"]]
    assert "median of up to 2 repeats" in mwbench("report", folder).stdout


def test_a_zero_copy_transport_keeps_its_colour_though_one_trial_was_skipped(mwbench, trials, save, browser):
    def colour(name):
        mwbench("report", folder := save(name, trials))
        return browser.open(folder / "report.html").evaluate("lookOf('shm (zero-copy)').light")

    for trial in trials:
        trial["conditions"]["zero_copy"] = trial["label"] == "shm"
    usual = colour("whole")
    trials.append({**next(trial for trial in trials if trial["label"] == "shm"), "scenario": "other",
                   "status": "skipped", "conditions": {}, "rtt_ns": None, "latency_ns": None})
    assert colour("skipped") == usual
