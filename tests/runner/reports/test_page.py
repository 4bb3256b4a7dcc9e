import pytest
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
MARKUP = "</script><script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
FILES = {
    "auth.py": "def legacyAuth(user):\n    return user\n",
    "app/views.py": f"import auth\n\nauth.legacyAuth(1)  # {MARKUP} \u202e\n",
    "app/local.py": "def f(legacyAuth): ...\n",
    "plugins/load.py": "import auth\n\ngetattr(auth, input())\n",
    "settings.env": "TOKEN=hunter2\nMODE=legacyAuth\n",
}


@pytest.fixture(scope="module")
def browser(needs):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs("chromium"), args=OFFLINE)


@pytest.fixture
def opened(browser, tmp_path):
    """The page of a run in the browser. It may log no error, and fetch nothing."""
    page, troubles, file = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: request.url == file.as_uri() or troubles.append(request.url))

    def open_page(service, *options):
        file.write_bytes(service.migrate("legacyAuth", "authorize", "--format", "html", *options).stdout_bytes)
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert troubles == []


def paths(page):
    return page.locator(".file:not([hidden]) summary code").all_text_contents()


def test_it_accounts_for_every_site_with_the_riskiest_first(repo, opened):
    page = opened(repo(FILES), "--dry-run")

    assert page.inner_text("#outcome") == "Would change 2 files. 6 occurrences; 1 use left."
    assert page.get_attribute("#bar", "aria-label") == "2 migrated, 1 remaining, 1 kept, 1 mention, 1 unrelated"
    assert page.locator(".folder").all_text_contents() == ["plugins/1"]
    assert paths(page) == ["plugins/load.py", "auth.py", "app/views.py", "settings.env", "app/local.py"]
    assert page.locator(".site").count() == 6
    row = page.locator("[data-path='app/views.py'] [data-statuses]")
    assert row.locator("mark").all_text_contents() == ["legacyAuth", "authorize"]
    assert row.locator(".site").all_text_contents() == ["rename call, imported from auth"]
    assert "hunter2" not in page.content()


def test_the_filters(repo, opened):
    page = opened(repo(FILES))
    assert page.inner_text("#outcome").startswith("Changed 2 files.")

    page.fill("#path", "APP/")
    assert paths(page) == ["app/views.py", "app/local.py"]
    page.uncheck("input[value=migrated]")
    assert (paths(page), page.inner_text("#shown")) == (["app/local.py"], "1 of 5 files")
    page.uncheck("input[value=unrelated]")
    assert page.is_visible("text=No site fits these filters.")
    page.click(".folder")
    assert paths(page) == ["plugins/load.py"]


def test_source_text_and_file_names_stay_text(repo, opened):
    odd_name = "a' onclick='x' &amp;.py"
    page = opened(repo(FILES | {odd_name: "from auth import legacyAuth\n"}), "--dry-run")

    assert page.title() == "migrate: legacyAuth"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.text_content("[data-path='app/views.py'] pre.added") == f"auth.authorize(1)  # {MARKUP} \\u202e"
    assert odd_name in paths(page)


def test_it_follows_the_readers_colour_scheme(repo, opened):
    page = opened(repo({"empty.py": ""}))
    assert page.is_visible("text=The old name occurs nowhere.")

    for scheme, colour in (("light", "rgb(255, 255, 255)"), ("dark", "rgb(13, 17, 23)")):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == colour


def test_of_5000_sites_only_those_in_view_are_laid_out(repo, opened):
    callers = {f"app/m{n:02}.py": "import auth\n" + "auth.legacyAuth(1)\n" * 100 for n in range(50)}
    page = opened(repo({"auth.py": FILES["auth.py"]} | callers), "--dry-run")

    assert page.locator(".site").count() == 5001
    laid_out = "[...document.querySelectorAll('.site')].filter(s => s.checkVisibility({contentVisibilityAuto: true}))"
    assert page.evaluate(f"{laid_out}.length") < 500
    page.fill("#path", "m49")
    assert paths(page) == ["app/m49.py"]


def test_files_that_are_created_deleted_or_only_moved_are_shown(planned, opened):
    page = opened(planned(), "--dry-run")
    page.fill("#path", "logo")

    assert page.inner_text("#outcome").startswith("Would change 20 files (6 created, 5 deleted, 8 moved).")
    assert page.locator(".file:not([hidden]) summary span").all_text_contents() == ["moved to new/deep/data/logo.png"]
    assert page.locator('[data-path="made/tool"] .added').all_text_contents() == ["#!/bin/sh"]
    assert page.locator('[data-path="gone/text.txt"] .removed').all_text_contents() == ["line 0", "line 1"]
