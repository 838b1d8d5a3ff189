"""Uses a report as a reader would, in headless Chromium. Usage: browser.py REPORT.html LABEL"""

import json
import subprocess
import sys
from pathlib import Path

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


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

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def drag(self, x, y, distance=0, count=1):
        self.mouse("mousePressed", x, y, button="left", clickCount=count)
        self.mouse("mouseMoved", x + distance, y, button="left", buttons=1)
        self.mouse("mouseReleased", x + distance, y, button="left", clickCount=count)

    def click(self, selector, text=""):
        box = self.box(selector, text)
        self.drag(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def picture(self):
        """The timeline's pixels, once it has been painted."""
        frames = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        self.call("Runtime.evaluate", expression=frames, awaitPromise=True)
        return self.value(f"{self.visible('canvas')}[0].toDataURL()")


def check_table(page, label):
    def self_cpu():
        figures = [text.split() for text in page.texts("#ops td:nth-child(5)") if text]
        return [float(figure[0]) * NANOSECONDS.get(figure[-1], 0) for figure in figures]

    unsorted = self_cpu()
    assert unsorted != sorted(unsorted, reverse=True)
    page.click("#ops th", "self cpu")
    assert self_cpu() == sorted(unsorted, reverse=True)
    page.click("#ops th", "self cpu")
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


def shown_share(page):
    shown, unit, _, whole, whole_unit = page.texts(".timeline output")[0].split()
    return float(shown) * NANOSECONDS[unit] / (float(whole) * NANOSECONDS[whole_unit])


def details(page):
    return page.texts(".timeline .details")[0]


def check_timeline_by_mouse(page):
    whole, box = page.picture(), page.box("canvas")
    middle, last_lane = box["x"] + box["width"] / 2, box["bottom"] - 12
    assert shown_share(page) == 1
    page.mouse("mouseWheel", middle, last_lane, deltaX=0, deltaY=-100, modifiers=2)
    zoomed = page.picture()
    assert zoomed != whole and 0.5 < shown_share(page) < 0.9
    page.drag(middle, last_lane, 50)
    assert page.picture() != zoomed
    page.click(".timeline button", "All")
    assert page.picture() == whole

    ruler = page.box("canvas")["y"] + 8
    page.drag(middle, ruler, 80)
    assert 0.07 < shown_share(page) < 0.12
    page.click(".timeline button", "All")

    box = page.box("canvas")
    path_lane = box["y"] + 34
    page.mouse("mouseMoved", box["right"] - 20, path_lane)
    assert page.texts(".tip b") == ["device"]
    page.drag(box["right"] - 20, path_lane)
    assert "Critical path" in details(page)
    page.drag(box["right"] - 20, path_lane, count=2)
    assert shown_share(page) < 1
    page.press("Escape", "0")

    before = page.picture()
    page.click(".timeline label", "Only the critical path")
    assert page.picture() != before


def check_timeline_by_keyboard(page, label):
    page.click(".timeline [type=search]")
    page.call("Input.insertText", text=label[:8].upper())
    page.press("Enter")
    assert page.texts(".details b") == [label]
    page.value("document.querySelector('canvas').focus()")
    page.press("Enter")
    fitted = shown_share(page)
    assert fitted < 0.5
    page.press("s")
    assert abs(shown_share(page) / fitted - 1.5) < 0.05
    page.press("ArrowDown")
    assert details(page).startswith("aten::")
    page.press("0", *["ArrowDown"] * 30)
    assert "stream 7" in details(page)
    page.press(*["ArrowRight"] * 80)
    assert "on the critical path" in details(page) and "launched by aten::" in details(page)

    light = page.picture()
    page.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    assert page.picture() != light


def check_module_tree(page):
    unfolded = page.texts(".tree td:first-child")
    page.click(".tree button", unfolded[0])
    assert page.texts(".tree td:first-child") == unfolded[:1] != unfolded
    page.click(".tree button", unfolded[0])
    assert page.texts(".tree td:first-child") == unfolded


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
        check_timeline_by_mouse(page)
        check_timeline_by_keyboard(page, label)
        check_module_tree(page)
        check_table(page, label)
        check_flame_graph(page, label)
        page.resize(360)
        assert page.value("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
        check_quiet(page, report)
    finally:
        page.browser.stdin.close()
        page.browser.wait(30)


main()
