"""How long the page of a 20,000-step episode takes to open in Chromium, and to show another step.

pip install -r tests/explain/requirements.txt
cargo build --release && python benches/explain_page.py
"""

import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

RETORT = Path(__file__).parent.parent / "target" / "release" / "retort"
RUNS = 5
# It never finds the goal, so each of its episodes lasts 20,402 steps.
RULES = "if wall ahead -> left\nif step mod 7 is 0 -> right\notherwise -> forward"
OPTIONS = ["--oracle", "accel", "--env", "MultiGrid-PerfectMazeXL-v0", "--episodes", "4"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# Milliseconds from the start of loading to the frame in which the first step is drawn.
WATCH_OPENING = """window.opened = new Promise((done) => {
  const look = () => document.querySelector("#rules .fired") ? done(performance.now()) : requestAnimationFrame(look);
  look();
})"""
# Milliseconds of script and layout for a jump of the slider.
JUMP = """() => {
  const [slider, start] = [document.querySelector("#slider"), performance.now()];
  for (let step = 1000; step <= 20000; step += 1000) {
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
  }
  return (performance.now() - start) / 20;
}"""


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
            page.add_init_script(WATCH_OPENING)
            page.goto(html.as_uri())
            openings.append(page.evaluate("window.opened"))
            assert page.inner_text("#position") == "Step 0 of 20402"
            jumps.append(page.evaluate(JUMP))
            page.close()
        print(f"page   {html.stat().st_size / 1e6:.1f} MB")
        print(f"opens  {statistics.median(openings):.0f} ms")
        print(f"jump   {statistics.median(jumps):.1f} ms")


if __name__ == "__main__":
    main()
