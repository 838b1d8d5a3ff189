"""Uses a report as a reader would, in headless Chromium. Usage: browser.py REPORT.html LABEL"""

import json
import subprocess
import sys
from pathlib import Path


class Page:
    """One tab, driven through the DevTools protocol on a pair of pipes."""

    def __init__(self, report):
        # Chromium reads descriptor 3 and writes 4.
        command = 'exec chromium --headless --no-sandbox --remote-debugging-pipe "$0" 3<&0 4>&1 &>/dev/null'
        self.browser = subprocess.Popen(
            ["bash", "-c", command, f"--user-data-dir={report.parent}/profile"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events, self.unread, self.session = [], b"", {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1200)
        self.call("Page.navigate", url=report.as_uri())
        while not self.value("location.protocol == 'file:' && document.readyState == 'complete'"):
            pass

    def call(self, method, **params):
        self.browser.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        self.browser.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                chunk = self.browser.stdout.read1()
                assert chunk, "Chromium ended"
                self.unread += chunk
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if "id" in message:
                return message["result"]
            assert message["method"] != "Page.javascriptDialogOpening", "a label ran as a script"
            self.events.append(message)

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def resize(self, width):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )

    def visible(self, selector):
        return f"[...document.querySelectorAll({json.dumps(selector)})].filter(e => e.offsetWidth)"

    def texts(self, selector):
        return self.value(f"{self.visible(selector)}.map(e => e.textContent.trim())")

    def box(self, selector, text=""):
        element = f"{self.visible(selector)}.find(e => e.textContent.includes({json.dumps(text)}))"
        return self.value(
            f"{element}.scrollIntoView({{block: 'center'}}), {element}.getBoundingClientRect().toJSON()"
        )

    def click(self, selector, text=""):
        box = self.box(selector, text)
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)


def check_table(page, label):
    def self_cpu():
        return [float(text) for text in page.texts("#ops td:nth-child(5)") if text]

    unsorted = self_cpu()
    assert unsorted != sorted(unsorted, reverse=True)
    page.click("#ops th", "self_cpu_us")
    assert self_cpu() == sorted(unsorted, reverse=True)
    page.click("#ops th", "self_cpu_us")
    assert self_cpu() == sorted(unsorted)
    page.click("#ops input")
    page.call("Input.insertText", text=label[:8].upper())
    assert page.texts("#ops td:first-child") == [label]


def check_flame_graph(page, label):
    page.click(".tabs label", "Annotations")
    whole, before = page.box(".flames")["width"], page.box(".flames button", label)["width"]
    assert 0 < before < 0.8 * whole
    page.click(".flames button", label)
    assert abs(page.box(".flames button", label)["width"] - whole) < 1
    assert page.texts(".flames button") == ["all", "ProfilerStep*", label]
    page.click(".flames button", "all")
    assert abs(page.box(".flames button", label)["width"] - before) < 1
    assert "Self-Attention" in page.texts(".flames button")


def check_quiet(page, report):
    requests = [
        e["params"]["request"]["url"] for e in page.events if e["method"] == "Network.requestWillBeSent"
    ]
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()], requests
    complaints = ("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")
    said = [event for event in page.events if event["method"] in complaints]
    assert not said, said


def main():
    report, label = Path(sys.argv[1]).resolve(), sys.argv[2]
    page = Page(report)
    try:
        assert page.value("[document.scripts.length, document.images.length]") == [1, 0]
        check_table(page, label)
        check_flame_graph(page, label)
        page.resize(360)
        assert page.value("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
        check_quiet(page, report)
    finally:
        page.browser.stdin.close()
        page.browser.wait(30)


main()
