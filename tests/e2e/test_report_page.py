"""report.html in a browser with no network."""

import json
import re
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from browser import charts_in, heights
from harness import wait_until

BRIEF = ["--count", "20", "--warmup", "0"]


def figure_titled(browser, title):
    figure = browser.driver.find_element(By.XPATH, f"//figure[.//h3='{title}']")
    browser.evaluate("arguments[0].scrollIntoView({block: 'center'})", figure)
    return figure


def hover_text(browser, figure, x=0, y=0):
    ActionChains(browser.driver, 0).move_to_element_with_offset(figure, x, y).perform()
    return wait_until(lambda: browser.evaluate("arguments[0].querySelector('.tooltip')?.innerText", figure), 10)


def download(browser, figure, folder):
    folder.mkdir()
    browser.driver.execute_cdp_cmd("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
    figure.find_element(By.XPATH, ".//button[.='SVG']").click()
    (file,) = wait_until(lambda: list(folder.glob("*.svg")), 10)
    return file


def texts_in(svg):
    return [text.text.strip() for text in ElementTree.parse(svg).findall(".//{*}text")]


def test_tables_and_charts_equal_the_summary(mwbench, browser):
    run = mwbench.run("size-sweep", "-t", "tcp,udp", "--size", "64,1KiB", "--rate", "1000,2000",
                      "--receive", "poll:100us", *BRIEF)
    browser.open(run.out / "report.html")

    rows = browser.evaluate("[...document.querySelector('table').rows].map(row => row.innerText)")
    assert [row.split() for row in rows] == [line.split() for line in run.stdout.splitlines()[1:10]]

    def trials(label, **settings):
        return sorted((trial for trial in run.trials
                       if trial["label"] == label and settings.items() <= trial["settings"].items()),
                      key=lambda trial: (trial["settings"]["size"], trial["settings"]["rate"]))

    Select(browser.driver.find_element(By.NAME, "size")).select_by_visible_text("1 KiB")
    charts = charts_in(browser)
    for label in ["tcp", "udp"]:
        for title, statistic in [("Mean", "mean"), ("Maximum", "max")]:
            assert charts[f"{title} latency against size"][label] == [
                [trial["settings"]["size"], pytest.approx(trial["latency_ns"][statistic], abs=0.5)]
                for trial in trials(label, rate=1000)]
        assert charts["p99 latency against offered rate"][label] == [
            [trial["settings"]["rate"], trial["latency_ns"]["p99"]] for trial in trials(label, size=1024)]

        (trial,) = trials(label, size=1024, rate=1000)
        curve = dict(charts["Latency by percentile"][label])
        assert [curve[2], curve[10], curve[max(curve)]] == [
            trial["latency_ns"][name] for name in ["p50", "p90", "max"]]
        for title, column in [("Latency against message number", "latency_ns"), ("Queue depth", "in_flight"),
                              ("Duration of read calls", "receive_call_ns")]:
            assert charts[title][label] == [[row["seq"], row[column]] for row in run.samples(trial)]
        cpu_s = sum(max(0, one["cpu_s"] - (one["pacing_cpu_s"] or 0)) for one in trial["processes"])
        assert charts["CPU per message"][label] == pytest.approx(cpu_s * 1e9 / 20, abs=1)


def test_boxes_show_each_count_of_subscribers_and_each_pair(mwbench, browser):
    run = mwbench.run("multi-pair", "-t", "tcp", "--size", "64", "--pairs", "2", "--subscribers", "1,2",
                      "--rate", "1000", *BRIEF)
    browser.open(run.out / "report.html")
    trials = sorted(run.trials, key=lambda trial: trial["settings"]["subscribers"])
    for title, shown in [("Round trip against subscribers", trials), ("Round trip per pair", trials[0]["by_path"])]:
        boxes = [[one["rtt_ns"][name] for name in ["min", "p25", "p50", "p75", "max", "mean"]] for one in shown]
        assert heights(charts_in(browser)[title]["tcp"]) == pytest.approx([box[5] for box in boxes], abs=0.5)

        text = hover_text(browser, figure_titled(browser, title), x=130)
        units = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
        hovered = [float(number) * units[unit] for number, unit in re.findall(r"([\d.]+) (.?s)\b", text)]
        assert hovered == pytest.approx(boxes[1], rel=0.006)


def test_zoom_download_and_theme(mwbench, browser):
    run = mwbench.run("ping-pong", "-t", "tcp,udp", "--count", "1000", "--warmup", "0")
    browser.open(run.out / "report.html", scheme="dark")
    figure = figure_titled(browser, "Round trip against message number")

    def span():
        return browser.evaluate("(({min, max}) => max - min)(echarts.getInstanceByDom("
                                "arguments[0].querySelector('.plot')).getOption().xAxis[0])", figure)

    whole = span()
    drag = ActionChains(browser.driver, 0).move_to_element(figure).click_and_hold()
    drag.move_by_offset(50, 30).move_by_offset(50, 30).release().perform()
    wait_until(lambda: span() < whole / 3, 10)
    figure.find_element(By.XPATH, ".//button[.='Reset zoom']").click()
    assert span() == whole

    ActionChains(browser.driver, 0).click(figure.find_element(By.XPATH, ".//*[text()='udp']")).perform()
    assert "udp" not in hover_text(browser, figure)

    svg = download(browser, figure, mwbench.folder / "downloads")
    assert {"Round trip against message number", "Message number", "tcp", "udp"} <= set(texts_in(svg))

    def brightness():
        return int(browser.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))

    assert brightness() < 50
    browser.evaluate("scrollTo(0, 0)")
    browser.driver.find_element(By.XPATH, "//button[.='Light']").click()
    assert brightness() > 200


def test_users_text_stays_text(mwbench, browser):
    markup = "</script><img src=x onerror=alert(1)><!--&amp;{a|b}{{data}}]]>"
    run = mwbench.run("ping-pong", "-t", "tcp,udp", *BRIEF)
    summary = run.summary
    name = f"../{markup}\x1b"
    summary["descriptions"] = {name: markup}
    summary["environment"]["host"] = markup
    for trial in summary["trials"]:
        trial.update(scenario=name, label={"tcp": markup, "udp": "__proto__"}[trial["label"]],
                     notices=[{"code": markup, "message": markup, "remedy": markup}], effective={markup: markup})
    (run.out / "summary.json").write_text(json.dumps(summary))
    assert "\x1b" not in mwbench("report", run.out).stdout

    browser.open(run.out / "report.html")
    figure = figure_titled(browser, "Queue depth")
    assert markup in hover_text(browser, figure)
    assert markup in browser.driver.title
    assert browser.evaluate("document.querySelector('.notice .faint').textContent") == markup
    assert browser.evaluate("document.images.length") == 0
    svg = download(browser, figure, mwbench.folder / "downloads")
    assert re.fullmatch(r"[a-z0-9-]+\.svg", svg.name)
    assert {markup, "__proto__"} <= set(texts_in(svg))


def test_a_narrow_page_with_skipped_trials_does_not_scroll_sideways(mwbench, browser):
    run = mwbench.run("queue-flood", "-t", "udp", "--size", "8,1MiB", *BRIEF)
    browser.open(run.out / "report.html", width=360)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    Select(browser.driver.find_element(By.NAME, "size")).select_by_visible_text("1 MiB")
    assert set(charts_in(browser)) == {
        "Throughput against size", "Mean latency against size", "Maximum latency against size"}


def test_a_capacity_search_shows_its_answer_first_and_every_rate_that_it_tried(mwbench, browser):
    run = mwbench.run("size-sweep", "--size", 100, "-t", "tcp,udp", "--budget", "lost=0", "--count", 20,
                      "--min-rate", 1000, "--max-rate", 8000, command="capacity", expect=None)
    browser.open(run.out / "report.html")
    rows = browser.evaluate("[...document.querySelector('table').rows].map(row => row.innerText)")
    assert [row.split() for row in rows] == [
        line.split() for line in run.stdout.split("Capacity, for each publisher\n")[1].splitlines()[:3]]
    assert "fastest" not in browser.evaluate("document.body.innerText")
    for label, points in charts_in(browser)["p99 latency against offered rate"].items():
        assert [x for x, y in points] == sorted({t["settings"]["rate"] for t in run.trials if t["label"] == label})


def test_the_trend_draws_every_run(mwbench, browser):
    runs = [mwbench.run("ping-pong", "-t", "tcp", *BRIEF) for _ in range(3)]
    mwbench("report", *(run.out for run in runs), "--html", "trend.html")
    charts = charts_in(browser.open(mwbench.folder / "trend.html"))
    for title, statistic in [("Median round trip", "p50"), ("p99 round trip", "p99")]:
        assert heights(charts[title]["tcp"]) == [run.trial["rtt_ns"][statistic] for run in runs]
