"""mwbench compare, on real results that are given known figures."""

import copy
import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from harness import Mwbench
from large_results import scaled, write_summary

HOSTILE = "<img src=x>|**b** [l](http://e) `c` &amp; ]]> \"'\x1b[31m\x00\uffff\n# é"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    program = Mwbench(tmp_path_factory.mktemp("real"))
    return program.run("ping-pong", "-t", "tcp", "--count", 200, "--warmup", 10, "--format", "none").summary


@pytest.fixture
def repeats(real):
    """Makes repeats of the real trial with a median near 10 µs, `factor` times as slow."""
    def make(factor=1.0, count=10, label="mqtt", settings=None, **keys):
        model = copy.deepcopy(real["trials"][0])
        model["rtt_ns"].update(p50=10_000, p99=20_000)
        model["settings"].update(settings or {})
        model.update({"transport": label.split(",")[0], "label": label, "notices": [], **keys})
        return [copy.deepcopy({**scaled(model, factor * (1 + i / 1000)), "repeat": i + 1}) for i in range(count)]
    return make


@pytest.fixture
def compare(mwbench, real, tmp_path):
    """Compares two lists of trials. Further keys go into the summary of NEW."""
    def run(base, new, *flags, expect, **keys):
        write_summary(tmp_path / "base", real, base)
        file = write_summary(tmp_path / "new", real, new) / "summary.json"
        file.write_text(json.dumps({**json.loads(file.read_text()), **keys}))
        return mwbench("compare", "base", "new", *flags, expect=expect).stdout
    return run


def verdicts(output):
    return [(row["metric"], row["verdict"]) for row in json.loads(output)["comparisons"]]


def lose(trials, lost, **keys):
    for trial in trials:
        trial["messages"].update(lost=lost, received=trial["messages"]["expected"] - lost)
        trial.update(keys)
    return trials


@pytest.mark.parametrize("factor, status, verdict", [
    (1, 0, "no change"), (1.03, 0, "no change"), (1.2, 1, "regression"), (0.8, 0, "improvement")])
def test_verdicts(compare, repeats, factor, status, verdict):
    output = compare(repeats(), repeats(factor), "--json", expect=status)
    assert verdicts(output) == [("p50", verdict), ("p99", verdict)]
    row = json.loads(output)["comparisons"][0]
    assert row["change"] == pytest.approx(factor - 1, abs=0.001)
    assert row["interval"][0] <= factor - 1 <= row["interval"][1]


def test_metric_and_threshold_are_chosen(compare, repeats):
    new = repeats()
    for trial in new:
        trial["rtt_ns"]["p99"] *= 2
    compare(repeats(), new, "--metric", "p50", expect=0)
    compare(repeats(), new, "--threshold", "150%", expect=0)
    output = compare(repeats(), new, "--metric", "median,p50", "--metric", "rtt.p99", "--json", expect=1)
    assert verdicts(output) == [("p50", "no change"), ("rtt.p99", "regression")]


def test_a_flood_must_keep_its_throughput(compare, repeats):
    def flood(rate):
        return repeats(settings=dict(pattern="one-way", watermark=None),
                       throughput=dict(sent_per_s=rate, received_per_s=rate, bytes_per_s=rate))
    assert ("received_per_s", "regression") in verdicts(compare(flood(1000), flood(800), "--json", expect=1))
    assert ("received_per_s", "improvement") in verdicts(compare(flood(800), flood(1000), "--json", expect=0))


def test_inconclusive_passes_unless_strict(compare, repeats):
    noisy = [trial for factor in (0.8, 0.9, 1, 1.1, 1.2) for trial in repeats(factor, 1)]
    assert "repeats would decide" in compare(repeats(), noisy, expect=0)
    compare(repeats(), noisy, "--strict", expect=4)


def test_too_little_evidence_is_not_a_pass(compare, repeats):
    assert "use --repeat 5" in compare(repeats(count=1), repeats(2, count=1), expect=4)
    assert "200 samples are too few for p99.9" in compare(repeats(), repeats(), "--metric", "p99.9", expect=4)
    compare(repeats(), repeats(2), "--metric", "p50,p99.9", expect=1)
    compare([], repeats(), expect=4)


@pytest.mark.parametrize("status", ["failed", "lossy", "interrupted"])
def test_one_newly_broken_repeat_is_a_regression(compare, repeats, status):
    assert f"{status} in 1 of 10" in compare(repeats(), repeats(count=9) + repeats(count=1, status=status), expect=1)
    compare(repeats(count=1), repeats(count=1, status=status), expect=1)


def test_faults_that_base_had_too(compare, repeats):
    flaky = repeats(count=9) + repeats(count=1, status="failed")
    compare(flaky, flaky, expect=4)
    compare(flaky, repeats(status="failed"), expect=1)
    assert (None, "improvement") in verdicts(compare(flaky, repeats(), "--json", expect=0))
    lossy = lose(repeats(), 2, status="lossy")
    compare(lossy, lossy, expect=0)
    compare(lossy, lose(repeats(), 20, status="lossy"), expect=1)
    corrupt = copy.deepcopy(lossy)
    corrupt[0]["messages"]["corrupt"] = 1
    compare(lossy, corrupt, expect=1)


def test_best_effort_loss_is_tested_like_any_figure(compare, repeats):
    compare(repeats(), lose(repeats(count=1), 5) + repeats(count=9), expect=0)
    assert ("lost", "regression") in verdicts(compare(repeats(), lose(repeats(), 5), "--json", expect=1))


def test_a_missing_trial_is_a_regression(compare, repeats):
    for other in (repeats(label="proton"), repeats(settings=dict(size=64)), repeats(scenario="other")):
        assert "missing from NEW" in compare(repeats() + other, repeats(), expect=1)
        assert "not_in_base" in compare(repeats(), repeats() + other, expect=0)
    assert "1 of 10 planned" in compare(repeats(), repeats(count=9), planned_trials=10, expect=1)
    skipped = repeats(label="udp", status="skipped")
    compare(repeats() + repeats(label="udp"), repeats() + skipped, expect=1)
    compare(repeats() + skipped, repeats() + skipped, expect=0)


@pytest.mark.parametrize("keys, named", [
    (dict(settings=dict(size=64)), "size: 10 → 64"),
    (dict(settings=dict(count=999)), "count: 200 → 999"),
    (dict(conditions=dict(priority=99)), "priority: none → 99"),
    (dict(conditions=dict(cpu_idle="hold")), "cpu_idle: allow → hold"),
    (dict(label="mqtt,qos=0", options=dict(qos="0")), "qos: none → 0")])
def test_unlike_trials_are_refused(compare, repeats, keys, named):
    assert named in compare(repeats(), repeats(2, **keys), expect=4)
    assert named in compare(repeats(), repeats(2, **keys), "--allow-different", expect=1)


def test_another_host_is_refused(compare, repeats, real):
    elsewhere = {**real["environment"], "host": "elsewhere"}
    assert "→ elsewhere" in compare(repeats(), repeats(), environment=elsewhere, expect=4)
    compare(repeats(), repeats(), "--allow-different", environment=elsewhere, expect=0)


def test_versions_are_shown_and_seeds_and_ports_are_no_difference(compare, repeats):
    def on(port, version):
        url = f"tcp://127.0.0.1:{port}"
        return repeats(label=f"mqtt,url={url}", options=dict(url=url), versions=dict(broker=version))
    assert "broker: 2.0 → 2.1" in compare(on(1883, "2.0"), on(40001, "2.1"), seed=7, expect=0)


def test_a_moved_baseline_blames_the_machine(compare, repeats):
    base = repeats() + repeats(label="tcp")
    assert "the machine changed" in compare(base, repeats(1.3) + repeats(1.3, label="tcp"), expect=1)
    assert "the machine changed" not in compare(base, repeats(1.3) + repeats(label="tcp"), expect=1)


def test_two_labels_may_differ_in_their_options(mwbench, real, repeats, tmp_path):
    write_summary(tmp_path / "run", real, repeats(label="tcp") + repeats(1.3, label="tcp,a=1", options=dict(a="1")))
    output = mwbench("compare", "run", "--base", "tcp", "--new", "tcp,a=1", expect=1).stdout
    assert "a: none → 1" in output and "machine" not in output
    assert "2 improvements" in mwbench("compare", "run", "--new", "tcp", "--base", "tcp,a=1").stdout


def test_pairing_sees_through_a_drifting_machine(mwbench, real, repeats, tmp_path):
    def run(count):
        return [{**repeats(factor * 1.2 ** number, 1, label)[0], "repeat": number}
                for label, factor in (("old", 1), ("new", 1.1)) for number in range(1, count + 1)]
    labels = ["--base", "old", "--new", "new"]
    trials = run(10)
    write_summary(tmp_path / "run", real, trials[:10] + trials[:9:-1])
    assert "2 inconclusive" in mwbench("compare", "run", *labels).stdout
    assert "+10.0%" in mwbench("compare", "run", *labels, "--paired", expect=1).stdout
    write_summary(tmp_path / "run", real, run(6))
    assert "--repeat 7" in mwbench("compare", "run", *labels, "--paired", expect=4).stdout


@pytest.mark.parametrize("words, cause", [
    ("good good --paired", "two labels of one run"),
    ("good absent", "absent is not a result folder"), ("damaged good", "is damaged"), ("good newer", "format 2"),
    ("good", "two folders"), ("good --base mqtt", "two labels"), ("good --base mqtt --new mqtt", "same label"),
    ("good --base mqtt --new mqt", 'did you mean "mqtt"'), ("good good --metric p55", "unknown figure"),
    ("good good --threshold 5", "such as 5%"), ("good good --junit absent/file.xml", "absent/file.xml")])
def test_bad_input_names_its_cause(mwbench, real, repeats, tmp_path, words, cause):
    text = (write_summary(tmp_path / "good", real, repeats()) / "summary.json").read_text()
    (write_summary(tmp_path / "damaged", real, []) / "summary.json").write_text(text[:len(text) // 2])
    write_summary(tmp_path / "newer", {"format": 2}, [])
    assert cause in mwbench("compare", *words.split(), expect=2).stderr


def test_a_capacity_search_is_refused(mwbench, real, repeats, tmp_path):
    search = dict(scenario="s", label="mqtt", settings={}, highest_held=1.0, confirmations=1, lowest_failed=2.0,
                  limited_by="middleware", reason="")
    write_summary(tmp_path / "search", {**real, "capacity": [search]}, repeats())
    assert "capacity search" in mwbench("compare", "search", "search", expect=2).stderr


def test_junit_counts_its_cases(compare, repeats, tmp_path):
    compare(repeats() + repeats(label="a") + repeats(count=1, label="b"),
            repeats() + repeats(2, label="a") + repeats(count=1, label="b"), "--junit", "gate.xml", expect=1)
    suite = ElementTree.parse(tmp_path / "gate.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["6", "2", "2", "0"]
    assert [case.get("name")[0] for case in suite.findall("testcase[failure]")] == ["a", "a"]


def test_names_stay_text_in_every_view(compare, repeats, tmp_path):
    names = dict(label=HOSTILE, scenario=HOSTILE, versions=dict(broker=HOSTILE))
    base = repeats(**{**names, "versions": dict(broker="1")})
    new = repeats(**names) + repeats(count=1, status="failed", **names,
                                     notices=[dict(code="failure", message=HOSTILE, remedy="")])
    terminal = compare(base, new, "--markdown", "gate.md", "--junit", "gate.xml", expect=1)
    assert "\x1b" not in terminal and "\x00" not in terminal
    assert json.loads(compare(base, new, "--json", expect=1))["comparisons"][0]["new"]["label"] == HOSTILE

    start = HOSTILE[:HOSTILE.index("\x1b")]
    case = ElementTree.parse(tmp_path / "gate.xml").find(".//testcase")
    assert case.get("classname").startswith(start) and start in case.find("failure").text

    blocks = MarkdownIt().enable("table").parse((tmp_path / "gate.md").read_text())
    spans = [span for block in blocks for span in block.children or []]
    assert {span.type for span in spans} == {"text", "strong_open", "strong_close"}
    assert sum(span.content.count(start) for span in spans) == 8
