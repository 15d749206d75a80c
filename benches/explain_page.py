"""The processor time that Chromium takes to open the page of a 20,000-step episode, and to show a step.

pip install -r tests/explain/requirements.txt
cargo build --release && python benches/explain_page.py
"""

import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import CDPSession, sync_playwright

RETORT = Path(__file__).parent.parent / "target" / "release" / "retort"
RUNS = 5
# It never finds the goal, so each of its episodes lasts 20,402 steps.
RULES = "if wall ahead -> left\nif step mod 7 is 0 -> right\notherwise -> forward"
OPTIONS = ["--oracle", "accel", "--env", "MultiGrid-PerfectMazeXL-v0", "--episodes", "4"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

JUMPS = 20
JUMP = """(step) => {
  const slider = document.querySelector("#slider");
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
  return new Promise(requestAnimationFrame);
}"""


def busy(session: CDPSession) -> float:
    """The milliseconds of processor time that the page's main thread has used."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        policy, html = Path(folder, "lost.policy"), Path(folder, "lost.html")
        policy.write_text(RULES)
        subprocess.run([RETORT, "explain", policy, "--out", html, *OPTIONS], check=True)
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        openings, jumps = [], []
        for _ in range(RUNS):
            page = browser.new_page(viewport={"width": 1366, "height": 800})
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            page.goto(html.as_uri())
            page.wait_for_selector("#rules .fired")
            openings.append(busy(session))
            assert page.inner_text("#position") == "Step 0 of 20402"
            for jump in range(JUMPS):
                page.evaluate(JUMP, 1000 * (jump + 1))
            jumps.append((busy(session) - openings[-1]) / JUMPS)
            page.close()
        print(f"page   {html.stat().st_size / 1e6:.1f} MB")
        print(f"opens  {statistics.median(openings):.0f} ms")
        print(f"jump   {statistics.median(jumps):.1f} ms")


if __name__ == "__main__":
    main()
