"""`make pictures`: the README's pictures, taken from real runs on a copy of the demo."""

import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from runpy import run_path

import pexpect
from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

DOCS = Path(__file__).resolve().parent
MIGRATE = str(Path(sysconfig.get_path("scripts"), "migrate"))
ARGUMENTS = ["legacyAuth", "authorize", "--path", "src/", "--dry-run"]
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The demo leaves no use behind, so the pictures add one that has to stay.
PLUGINS = """from shop import auth


def load_check(settings: dict[str, str]):
    return getattr(auth, settings["check"])
"""
SHOWN_FILES = ("src/shop/refunds.py", "src/web/checkout.ts")
COLUMNS = 110
COLOURS = [
    (13, 17, 23),
    (255, 123, 114),
    (86, 211, 100),
    (227, 179, 65),
    (88, 166, 255),
    (188, 140, 255),
    (86, 212, 221),
]
THEME = TerminalTheme(COLOURS[0], (230, 237, 243), [*COLOURS, (230, 237, 243)])
WINDOW = """<pre style="margin:0; padding:16px 20px; width:{columns}ch; border-radius:8px;
background:#0d1117; color:#e6edf3; font:13px/18px 'DejaVu Sans Mono',Menlo,monospace;
white-space:pre-wrap">{text}</pre>"""


def on_a_terminal(service: Path) -> str:
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    env |= {"TERM": "xterm", "GIT_PAGER": "cat"}
    output = pexpect.spawn(MIGRATE, ARGUMENTS, cwd=service, env=env, dimensions=(50, COLUMNS), encoding="utf-8").read()
    # The progress bar, if it came up, has erased itself.
    return "\n".join(line.rpartition("\x1b[2K")[2] for line in output.split("\r\n"))


def in_reverse(output: str) -> str:
    """Reverse video as a terminal draws it. rich's export would leave the letters white."""
    return re.sub(
        r"\x1b\[3([12])m.*",
        lambda line: line[0].replace("\x1b[7m", f"\x1b[30;4{line[1]}m").replace("\x1b[27m", f"\x1b[49;3{line[1]}m"),
        output,
    )


def shortened(output: str) -> Text:
    """The output with the diffs of most files left out, so that it fits a README."""
    lines, is_shown, hidden = [Text(f"$ migrate {' '.join(ARGUMENTS)}", "bold")], True, 0
    for line in Text.from_ansi(in_reverse(output.rstrip())).split("\n", allow_blank=True):
        if line.plain.startswith("--- a/"):
            is_shown = line.plain.endswith(SHOWN_FILES)
            hidden += not is_shown
        elif line.plain.startswith("Would change"):
            lines.append(Text(f"[{hidden} more files]\n", "dim"))
            is_shown = True
        lines += [line] if is_shown else []
    return Text("\n").join(lines)


def photograph_terminal(page: Page, text: Text, file: Path) -> None:
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(text, end="", soft_wrap=True)
    markup = console.export_html(theme=THEME, inline_styles=True, code_format="{code}")
    page.set_content(WINDOW.format(columns=COLUMNS, text=markup))
    page.locator("pre").screenshot(path=file, omit_background=True)


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("The pictures need chromium on the PATH.")
    service = run_path(str(DOCS.parent / "fixtures/demo/show.py"))["copy_to_repository"]()
    try:
        (service / "src/shop/plugins.py").write_text(PLUGINS)
        terminal = shortened(on_a_terminal(service))
        report = subprocess.run([MIGRATE, *ARGUMENTS, "--format", "html"], cwd=service, capture_output=True)
    finally:
        shutil.rmtree(service)
    if report.returncode != 1:
        sys.exit(f"migrate should have left one use, and said:\n{report.stderr.decode()}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE, "--disable-lcd-text"])
        photograph_terminal(browser.new_page(), terminal, DOCS / "images/terminal.png")
        page = browser.new_page(viewport={"width": 1100, "height": 800})
        page.set_content(report.stdout.decode())
        page.screenshot(path=DOCS / "images/page.png")


if __name__ == "__main__":
    main()
