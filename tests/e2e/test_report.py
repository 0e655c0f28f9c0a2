"""`mwbench report` and the files that it writes. test_report_page.py opens them in a browser."""

import json
import re
import shutil

import pytest

ECHO = ["ping-pong", "-t", "tcp", "--count", "3000", "--warmup", "0"]


def data_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])


def drawn_trial(page):
    return data_in(page)["sections"][0]["cases"][0]["entries"][0]["repeats"][0]


def pairs_in(numbers):
    return list(zip(numbers[::2], numbers[1::2]))


@pytest.mark.parametrize("sample_format", ["csv", "json"])
def test_saved_samples_give_the_page_that_the_run_drew_from_memory(mwbench, sample_format):
    run = mwbench.run(*ECHO, "--pairs", "2", "--receive", "poll:20us", "--format", sample_format)
    page = run.out / "report.html"
    from_memory = page.read_bytes()
    page.unlink()
    shown = mwbench("report", run.out)
    assert page.read_bytes() == from_memory
    assert shown.stdout.splitlines()[:-1] == run.stdout.splitlines()[:-1]
    assert b"Apache Software Foundation" in from_memory


def test_every_drawn_point_is_a_sample(mwbench):
    run = mwbench.run(*ECHO)
    times = [row["rtt_ns"] for row in run.samples()]
    ranked = sorted(times)
    drawn = drawn_trial(run.out / "report.html")
    assert all(times[seq] == value for seq, value in pairs_in(drawn["times"]))
    assert all(ranked[rank - 1] == value for rank, value in pairs_in(drawn["tail"]))
    assert len(drawn["tail"]) > 40 and drawn["tail"][-2:] == [3000, max(times)]


def test_thinning_keeps_spikes_and_losses(mwbench):
    run = mwbench.run("queue-flood", "-t", "shm", "--size", "8", "--count", "100000")
    file = run.out / run.trial["samples"]
    header, *rows = [line.split(",") for line in file.read_text().splitlines()]
    spikes = {seq: 10**12 + seq for seq in (0, 31_337, 99_999)}
    for seq, latency in {**spikes, 500: "", 501: "", 77_777: ""}.items():
        rows[seq][header.index("latency_ns")] = str(latency)
    file.write_text("".join(",".join(row) + "\n" for row in [header, *rows]))

    mwbench("report", run.out)
    drawn = drawn_trial(run.out / "report.html")
    assert spikes.items() <= set(pairs_in(drawn["times"]))
    assert len(pairs_in(drawn["times"])) <= 2048
    assert pairs_in(drawn["lost"]) == [(500, 2), (77_777, 1)]


def test_a_page_is_kept_when_it_is_all_that_is_left_of_the_samples(mwbench):
    run = mwbench.run(*ECHO, "--format", "none")
    assert "kept" in mwbench("report", run.out).stdout
    assert drawn_trial(run.out / "report.html")["times"]

    mwbench("report", run.out, "--html", "other.html")
    other = mwbench.folder / "other.html"
    assert not drawn_trial(other)["times"] and "their samples were not saved" in other.read_text()


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text[:text.rindex("\n", 0, -1) + 1], "has 2999 rows"),
    (lambda text: text[:-3], "damaged at row 3000"),
    (lambda text: text.replace("\n0,0,0,7,", "\n0,0,0,x,"), "damaged at row 8"),
    (lambda text: text.replace("seq", "other"), "other columns"),
])
def test_damaged_samples_are_named_and_never_drawn(mwbench, damage, cause):
    run = mwbench.run(*ECHO)
    file = run.out / run.trial["samples"]
    file.write_text(damage(file.read_text()))
    assert cause in mwbench("report", run.out, "--html", "page.html").stderr
    page = mwbench.folder / "page.html"
    assert cause in page.read_text() and not drawn_trial(page)["times"]


def test_a_page_that_cannot_be_written_loses_no_results(mwbench):
    out = mwbench.folder / "blocked"
    (out / "report.html.part").mkdir(parents=True)
    run = mwbench.run(*ECHO, out=out)
    assert run.trial["status"] == "ok" and len(run.samples()) == 3000
    assert "not report.html" in run.stderr and "p99" in run.stdout


def test_markdown_holds_the_terminals_tables(mwbench):
    run = mwbench.run(*ECHO, "-t", "shm,label=a|b*<i>", "--budget", "p99<10s")
    markdown = mwbench("report", run.out, "--markdown", "/dev/stdout").stdout
    assert r"a\|b\*\<i\>" in markdown and "<i>" not in markdown
    rows = [[re.sub(r"\\(.)", r"\1", cell) for cell in line[2:-2].split(" | ")]
            for line in markdown.splitlines() if line.startswith("| ")]
    in_terminal = [re.split(" {2,}", line.strip()) for line in run.stdout.splitlines()]
    table_rows = [cells for cells in in_terminal if len(cells) > 3]
    assert len(table_rows) == 6 and all(cells in rows for cells in table_rows)


def test_markdown_on_standard_output_keeps_what_a_log_already_holds(mwbench):
    log = mwbench.folder / "log"
    log.write_text("an earlier step\n")
    appending = ["sh", "-c", 'exec "$@" >>log', "-"]
    mwbench("report", mwbench.run(*ECHO).out, "--markdown", "/dev/stdout", prefix=appending)
    assert log.read_text().startswith("an earlier step\n# ")


def test_the_trend_orders_runs_by_their_start_and_names_what_changed(mwbench):
    summary = mwbench.run(*ECHO).summary
    for folder, day, p50, version in [("a", 3, 30_000, "2"), ("b", 1, 10_000, "1"), ("c", 2, 20_000, "1")]:
        summary["started"] = f"2027-03-0{day}T02:00:00Z"
        summary["trials"][0]["rtt_ns"]["p50"] = p50
        summary["trials"][0]["versions"] = {"library": version}
        (mwbench.folder / folder).mkdir()
        (mwbench.folder / folder / "summary.json").write_text(json.dumps(summary))

    shown = mwbench("report", "a", "b", "c").stdout
    assert re.search(r"tcp +3 +30.0 µs +15.0 µs +\+100.0%", shown)
    assert re.search("2027-03-03 02:00:00 +tcp library: 1 → 2", shown)
    (line,) = data_in(mwbench.folder / "trend.html")["trends"][0]["cases"][0]["lines"]
    assert [point[2] for point in line["points"]] == [10_000, 20_000, 30_000]


def test_bad_input_exits_2_with_the_cause(mwbench):
    good = mwbench.run(*ECHO).out
    newer = shutil.copytree(good, mwbench.folder / "newer")
    (newer / "summary.json").write_text('{"format": 2}')
    for words, cause in [(["absent"], "absent is not a result folder"),
                         (["."], "name the runs inside it, such as ./"),
                         ([good, newer], "format 2"),
                         ([good, "--html", "absent/page.html"], "absent/page.html")]:
        assert cause in mwbench("report", *words, expect=2).stderr
