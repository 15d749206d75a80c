"""Uses the pages that browser.rs wrote, and compares what they show with the command's JSON.

The browser is $CHROMIUM, or else `chromium` on the path. Screenshots go to $SCREENSHOTS if that is set.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

FOLDER, MARKUP = Path(sys.argv[1]), sys.argv[2]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def told(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def expect_step(page, step):
    """The page shows this step of a walkthrough."""
    expect(page.locator("#position")).to_contain_text(f"Step {step['step']} of")
    expect(page.locator("#verdict .program b")).to_have_text(step["program"])
    expect(page.locator("#verdict .oracle b")).to_have_text([step["oracle"]] if step["oracle"] else [])
    expect(page.locator("#rules .fired .condition")).to_have_text(step["rule"].split(" -> ")[0])
    flags = page.locator("#view .cell").evaluate_all("cells => cells.map(cell => cell.matches('.read'))")
    read = [[4 - index // 5, index % 5 - 2] for index, is_read in enumerate(flags) if is_read]
    assert sorted(read) == step["cells_read"], (read, step)


def drawing(page, selector):
    return page.locator(selector).first.evaluate("canvas => canvas.toDataURL()")


def maze(page):
    overview, walkthrough = told("maze")
    steps = walkthrough["steps"]
    expect_step(page, steps[0])
    start = drawing(page, ".run canvas")
    page.click("#forward")
    expect_step(page, steps[1])
    assert drawing(page, ".run canvas") != start
    for key, step in [("Shift+ArrowRight", 11), ("ArrowLeft", 10), ("Home", 0), ("ArrowLeft", 0)]:
        page.keyboard.press(key)
        expect_step(page, steps[step])
    assert drawing(page, ".run canvas") == start

    differing = [step for step in steps[1:] if step["oracle"] != step["program"]]
    page.click("#next-disagreement")
    expect_step(page, differing[0])
    page.keyboard.press("n")
    expect_step(page, differing[1])
    page.click("#previous-disagreement")
    expect(page.locator("#verdict mark")).to_have_text("differs")
    chances = [int(text[:-1]) for text in page.locator("#scores output").all_text_contents()]
    assert all(abs(a - 100 * b) <= 1 for a, b in zip(chances, differing[0]["scores"][:3], strict=True))

    page.locator("#slider").fill("30")
    expect_step(page, steps[30])
    expect(page.locator("#rules code .true, #rules code .false")).to_have_text(
        [call["text"] for call in steps[30]["calls"]]
    )
    page.click("#rules tbody tr:first-child")
    expect_step(page, next(step for step in steps[31:] if step["rule"].startswith("if wall ahead")))
    page.keyboard.press("End")
    expect(page.locator("#verdict")).to_contain_text("The end")
    page.click("#play")
    expect(page.locator("#verdict")).to_contain_text("Program:")
    expect(page.locator("#position")).not_to_contain_text("Step 0 ")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")

    for driver in ["oracle", "program"]:
        page.click(f".run.{driver}")
        use = next(rule for rule in overview["rules"] if rule["driver"] == driver)
        shown = page.locator("#rules tbody tr:first-child .measure").all_text_contents()
        for text, share in zip(shown, [use["share"], use["agreement"]], strict=True):
            assert 0 <= 100 * share - float(text[:-1]) + 1e-6 < 0.1001, (shown, use)
    low, high = overview["check"]["program"]["return_interval"]
    expect(page.locator("#figures")).to_contain_text(f"{low:.3f} to {high:.3f}")

    for item in page.locator("#disagreements li").all():
        item.locator("button").click()
        expect(page.locator("#verdict b")).to_have_text(item.locator("b").all_text_contents())
    failed = f"seed {overview['failed_seeds'][1]}"
    page.locator(".seeds.program").get_by_role("button", name=failed, exact=True).click()
    expect(page.locator("#episode option:checked")).to_have_text(f"{failed}: the program fails")
    expect(page.locator(".run[aria-pressed=true]")).to_contain_text("failed after")
    page.select_option("#episode", index=0)
    expect_step(page, steps[0])


def lisp(page):
    for step in told("lisp")[1]["steps"][:5]:
        expect_step(page, step)
        expect(page.locator("#calls li")).to_have_text([f"{c['text']}→{c['result']}" for c in step["calls"]])
        page.keyboard.press("ArrowRight")
    expect(page.locator("#functions")).to_contain_text("f1 = (lambda (x) (get x 2 1))")
    expect(page.locator("#jumps")).to_be_hidden()


def long(page):
    steps = told("long")[1]["steps"]
    assert len(steps) > 20_000 and page.locator("*").count() < 500
    page.locator("#slider").fill("20000")
    expect_step(page, steps[20_000])


def plain(page):
    expect(page.locator("#sight")).to_be_hidden()
    expect(page.locator(".plot code")).to_have_text([f"x{MARKUP}", "phase", "broken"])
    start = drawing(page, ".plot canvas")
    page.locator(".plot canvas").first.click()
    expect(page.locator("#position")).not_to_contain_text("Step 0 ")
    assert drawing(page, ".plot canvas") != start
    page.locator("#slider").fill("1")
    expect(page.locator(".plot output")).to_have_text(["-9", f"odd{MARKUP}", "not finite"])
    expect(page.locator(".plot.read")).to_have_count(1)
    page.click("summary")
    for part in ["#name", "#about", "#verdict", "#memory", "#rules", "#disagreements", "#text"]:
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert MARKUP in page.title()
    assert page.locator("img").count() == 0 and page.evaluate("window.hacked") is None


def pictured(page):
    start = page.locator(".run img").first.get_attribute("src")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".run img").first).not_to_have_attribute("src", start)
    assert (
        page.locator(".run img").first.evaluate("image => image.decode().then(() => image.naturalWidth)")
        == 80
    )


def visit(browser, test, width):
    page, faults = browser.new_page(viewport={"width": width, "height": 800}), []
    address = (FOLDER / f"{test.__name__}.html").as_uri()
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
    page.goto(address)
    page.wait_for_selector("#rules .fired")
    test(page)
    if shots := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{shots}/{test.__name__}-{width}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= width, "the page scrolls sideways"
    assert not faults, faults
    page.close()


with sync_playwright() as playwright:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    chromium = playwright.chromium.launch(executable_path=path, args=FLAGS)
    for each in [maze, lisp, long, plain, pictured]:
        for side in [1366, 375]:
            visit(chromium, each, side)
            print(f"{each.__name__} works at a width of {side}")
