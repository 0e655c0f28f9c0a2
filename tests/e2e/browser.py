"""Opens pages in Debian's Chromium, headless and with no network."""

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import wait_until


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        # Chromium's sandbox cannot start as root, which CI often is.
        for flag in ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                     "--disable-background-networking", "--remote-debugging-pipe", "--no-proxy-server",
                     "--host-resolver-rules=MAP * ~NOTFOUND"]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.driver.set_network_conditions(offline=True, latency=0, throughput=0)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.driver.quit()

    def open(self, file, width=1280, height=900, scheme="light"):
        """Returns once every chart is drawn."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.get(file.resolve().as_uri())
        wait_until(lambda: self.console() == [] and self.evaluate(
            "[...document.querySelectorAll('.plot')].every(plot => plot.querySelector('svg path'))"), 20)
        return self

    def console(self):
        """Fails on anything that the page has logged, thrown or tried to load."""
        entries = self.driver.get_log("browser")
        assert entries == [], entries
        return entries

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)


def charts_in(browser):
    """By title, then by label: the points, as the charting library holds them."""
    return browser.evaluate("""Object.fromEntries([...document.querySelectorAll('figure')].map(figure => {
        const {series, yAxis} = echarts.getInstanceByDom(figure.querySelector('.plot')).getOption();
        const byLabel = series[0].type === 'bar'
            ? series[0].data.map((bar, i) => [yAxis[0].data[i], bar.value])
            : series.filter(one => one.type !== 'scatter' && one.data.length).map(one => [one.name, one.data]);
        return [figure.querySelector('h3').textContent, Object.fromEntries(byLabel)];
    }))""")


def heights(points):
    return [y for x, y in points]
