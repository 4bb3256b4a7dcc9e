"""Past a limit one file remains, with the reason, and the rest of the run goes on."""

import pytest

AUTH = "def legacyAuth(user):\n    return user\n"
IMPORT = "from auth import legacyAuth\n"


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("big.py", IMPORT + "x = 1\n" * 900_000, "larger than the limit of 5 MB"),
        ("deep.py", IMPORT + "x = " + "[" * 10_000 + "legacyAuth" + "]" * 10_000 + "\n", "500 levels"),
        ("deep.ts", "f = (legacyAuth) => " + "[" * 10_000 + "legacyAuth" + "]" * 10_000 + "\n", "500 levels"),
        ("long.py", IMPORT + "x = y" + ".z" * 20_000 + ".legacyAuth\n", "nested"),
        ("torn.ipynb", '{"cells": [{"source": "legacyAuth()"', "not a notebook"),
    ],
    ids=["size", "python-depth", "typescript-depth", "chain", "notebook"],
)
def test_a_file_past_a_limit_remains(repo, name, text, reason):
    made = repo({"auth.py": AUTH, "fine.py": IMPORT + "legacyAuth(1)\n", name: text})
    result = made.migrate("legacyAuth", "authorize", "--format", "json")
    assert result.code == 1
    assert {site["path"] for site in result.sites("remaining")} == {name}
    assert reason in result.sites("remaining")[0]["reason"]
    assert (made.read(name), made.read("fine.py")) == (text, "from auth import authorize\nauthorize(1)\n")
    assert made.read("auth.py").endswith("legacyAuth = authorize\n")


def test_a_two_megabyte_line(repo):
    line = f"legacyAuth('{'é' * 1_000_000}'); legacyAuth(2)\n"
    made = repo({"auth.py": AUTH, "wide.py": IMPORT + line})
    assert made.migrate("legacyAuth", "authorize").code == 0
    assert made.read("wide.py") == (IMPORT + line).replace("legacyAuth", "authorize")


@pytest.mark.parametrize(
    ("ending", "first", "link"),
    [
        ("py", AUTH, "from m{} import legacyAuth\n"),
        ("ts", "export function legacyAuth() {}\n", 'export {{ legacyAuth }} from "./m{}";\n'),
    ],
    ids=["python", "typescript"],
)
def test_a_re_export_chain_a_thousand_long(repo, ending, first, link):
    files = {f"m0.{ending}": first} | {f"m{n + 1}.{ending}": link.format(n) for n in range(1000)}
    made = repo(files)
    result = made.migrate("legacyAuth", "authorize", "--dry-run", "--format", "json")
    assert (result.code, len(result.report["changed"])) == (0, 1001)


def test_more_paths_than_a_command_line_holds(repo):
    folder = "/".join(["d" * 200] * 15)
    files = {f"{folder}/use_{n}.py": IMPORT for n in range(800)}
    made = repo({"auth.py": AUTH, ".gitattributes": "*.pb linguist-generated\n"} | files)
    result = made.migrate("legacyAuth", "authorize", "--dry-run", "--format", "json")
    assert (result.code, len(result.report["changed"])) == (0, 801)
