"""Which environment a run reads."""

import sys

import pytest

MAIN = "from textkit import to_unicode\n\nto_unicode(b'')\n"
TYPO = ("textkit:to_unicode", "to_txt", "--dry-run")


def install(prefix):
    site = prefix / "lib/python3.12/site-packages"
    site.mkdir(parents=True)
    (prefix / "bin").mkdir()
    (prefix / "bin/python").symlink_to(sys.executable)
    (prefix / "pyvenv.cfg").write_text("home = /usr/bin\n")
    (site / "textkit.py").write_text("def to_unicode(data): ...\ndef to_text(data): ...\n")
    return site


@pytest.mark.parametrize("named", ["env", "env/bin/python"])
def test_python_names_the_folder_or_the_interpreter(repo, tmp_path, named):
    install(tmp_path / "env")

    result = repo({"main.py": MAIN}).migrate(*TYPO, "--python", tmp_path / named)

    assert (result.code, "Did you mean to_text?" in result.stderr) == (2, True), result


@pytest.mark.parametrize("named", ["main.py", ".", "nowhere"])
def test_a_python_that_is_no_environment_is_refused(repo, named):
    result = repo({"main.py": MAIN}).migrate(*TYPO, "--python", named)

    assert (result.code, "is not a Python environment" in result.stderr) == (2, True), result


def test_the_nearest_one_at_or_above_the_scope_comes_before_the_active_one(repo, tmp_path):
    program = repo({"api/app/main.py": MAIN, ".gitignore": "venv/\n"})
    install(program.root / "api/venv")
    install(tmp_path / "active")

    def run(*options):
        return program.migrate("to_unicode", "to_text", "-n", *options, env={"VIRTUAL_ENV": str(tmp_path / "active")})

    assert "read from api/venv" in run("--path", "api/app").output
    assert f"read from {tmp_path / 'active'}" in run().output


def test_the_tools_own_environment_is_not_the_projects(repo):
    program = repo({"main.py": "from jinja2 import escape\n\nescape('')\n"})

    result = program.migrate("jinja2:escape", "not_in_jinja", env={"VIRTUAL_ENV": sys.prefix})

    assert (result.code, "were read from" in result.output) == (0, False), result


def test_types_off_reads_none(repo):
    program = repo({"main.py": MAIN, ".gitignore": ".venv/\n"})
    install(program.root / ".venv")

    assert (program.migrate(*TYPO).code, program.migrate(*TYPO, "--types", "off").code) == (2, 0)


def test_a_broken_one_is_said_once(repo):
    program = repo({"main.py": MAIN, ".venv/pyvenv.cfg": "home = /usr/bin\n"})

    result = program.migrate(*TYPO)

    assert (result.code, result.output.count(".venv has no site-packages")) == (0, 1), result


def test_a_pth_file_adds_a_folder(repo, tmp_path):
    site = install(tmp_path / "env")
    (tmp_path / "linked").mkdir()
    (site / "textkit.py").rename(tmp_path / "linked/textkit.py")
    (site / "linked.pth").write_text(f"# editable\r\n{tmp_path / 'linked'}\r\n")

    assert repo({"main.py": MAIN}).migrate(*TYPO, "--python", tmp_path / "env").code == 2


def test_a_stored_scan_does_not_outlive_an_install(repo):
    program = repo({"main.py": MAIN, ".gitignore": ".venv/\n"})
    assert program.migrate("scan", *TYPO[:2]).code == 1

    install(program.root / ".venv")

    assert program.migrate("scan", *TYPO[:2]).code == 2
