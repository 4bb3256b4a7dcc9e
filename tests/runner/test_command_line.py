import sys

import pytest

from runner.cli import main
from runner.cli.application import application
from runner.cli.declare import invoke, parameters_of
from runner.cli.quick import quick_values
from tests.repository import MIGRATE, SCRIPTS

FILES = {
    "src/auth.py": "def legacyAuth(user):\n    return user\n",
    "src/views.py": "from auth import legacyAuth\n\nprint('é', legacyAuth('ada'))  # legacyAuth\n",
}


def test_summary_names_the_choice_first_and_then_counts(repo):
    result = repo(FILES).migrate("legacyAuth()", "authorize()", "--path", "src/")
    assert result.code == 0
    assert result.stderr.splitlines()[0] == "rename (Python): auth:legacyAuth -> authorize"
    assert result.stdout == "Changed 2 files: 3 migrated, 0 remaining, 1 mention.\n"


def test_report_counts_columns_in_characters_and_paths_from_the_root(repo):
    report = repo(FILES).migrate("legacyAuth", "authorize", "--format", "json", "--dry-run", cwd="src").report
    assert (report["version"], report["stop"], report["passes"]) == (1, "converged", 1)
    assert report["changed"] == ["src/auth.py", "src/views.py"]
    assert [(s["path"], s["line"], s["column"], s["kind"], s["action"], s["status"]) for s in report["sites"]] == [
        ("src/auth.py", 1, 5, "definition", "rename", "migrated"),
        ("src/views.py", 1, 18, "import", "rename", "migrated"),
        ("src/views.py", 3, 12, "call", "rename", "migrated"),
        ("src/views.py", 3, 34, "comment", None, "mention"),
    ]
    assert report["sites"][2]["reason"] == "imported from auth"


def test_a_remaining_use_has_a_place_a_reason_and_a_next_step(repo):
    result = repo(FILES | {"src/cli.py": "import auth\ngetattr(auth, input())\n"}).migrate("legacyAuth", "authorize")
    assert result.code == 1
    assert "src/cli.py:2:15: review: its key is known only at run time\n" in result.stdout
    assert "    getattr(auth, input())\n  -> change it by hand" in result.stdout


def test_scan_lists_and_writes_nothing(repo):
    made = repo(FILES)
    result = made.migrate("scan", "legacyAuth", "authorize")
    assert result.code == 1
    assert "src/views.py:3:12: rename call: imported from auth" in result.stdout
    assert made.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["legacyAuth", "9lives"], "'9lives' is not an identifier"),
        (["legacyAuth", "has space"], "is not an identifier"),
        (["legacyAuth", "lambda"], "'lambda' is a reserved word in Python"),
        (["legacyAuth", "$auth"], "'$auth' is not an identifier in Python"),
        (["legacyAuth", "legacyAuth()"], "nothing to migrate"),
        (["auth:legacyAuth", "legacyAuth"], "are the same thing"),
        (["legacyAuth"], "NEW is missing"),
        (["legacyAuth", "authorize", "--path", "nowhere"], "--path nowhere does not exist"),
        (["legacyAuth", "authorize", "--path", ".."], "is outside"),
        (["legacyAuth", "authorize", "--path", "src/views.py"], "src/auth.py:1, is outside the scope"),
        (["legacyAuth($A)", "views:authorize($A)"], "views:authorize does not exist"),
        (["legacyAuth", "new-http:"], "both be whole modules"),
        (["legacyAuth($A)", "authorize($A)"], "a template cannot change a definition"),
        (["legacyAuth($A)", "print($A"], "is not a valid expression"),
        (["legacyAuth($A)", "legacyAuth([$A])"], "could not be told from an old one"),
        (["legacyAuth", "authorize", "--max-passes", "101"], "100"),
        (["run"], "There is no migrate.toml"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(repo, arguments, message):
    made = repo(FILES)
    result = made.migrate(*arguments)
    assert (result.code, made.git("status", "--porcelain")) == (2, "")
    assert message in result.stderr


def test_missing_git_is_named(repo):
    result = repo(FILES).migrate("legacyAuth", "authorize", env={"PATH": str(SCRIPTS)})
    assert result.code == 2
    assert "git is not on the PATH" in result.stderr


def test_a_mistyped_name_gets_a_suggestion(repo):
    result = repo(FILES).migrate("legacyAuht", "authorize")
    assert result.code == 0
    assert "No use of legacyAuht was found. Did you mean legacyAuth?" in result.stderr


def test_max_passes_stops_a_chain_and_says_so(repo):
    rules = '[[rules]]\nold = "a"\nnew = "b"\n[[rules]]\nold = "b"\nnew = "c"\n'
    made = repo({"migrate.toml": rules, "m.py": "def a(): ...\ndef b(): ...\na(), b()\n"})
    stopped = made.migrate("run", "--max-passes", "1", "--format", "json", "--dry-run")
    assert (stopped.code, stopped.report["stop"]) == (1, "max-passes")
    assert made.migrate("run").code == 0
    assert made.read("m.py") == "def a(): ...\ndef c(): ...\nc(), c()\n"


def test_help_has_examples_and_version_a_number(repo):
    made = repo()
    assert "migrate legacyAuth authorize --path src/" in made.migrate("--help").stdout
    assert made.migrate("--version").stdout.startswith("migrate 0.")


@pytest.mark.parametrize("command", [[], *([name] for name in main.COMMANDS)], ids=str)
def test_help_shows_no_value_beside_a_flag(repo, command):
    shown = repo().migrate(*command, "--help").stdout
    assert "--help" in shown
    assert "bool" not in shown


def test_a_closed_pipe_is_quiet(repo):
    made = repo(FILES | {"src/many.py": "from auth import legacyAuth\n" + "legacyAuth(1)\n" * 5000})
    result = made.shell(f"'{MIGRATE}' scan legacyAuth | head -n 1")
    assert (result.stdout.count("\n"), result.stderr) == (1, "")


@pytest.mark.parametrize(
    ("command", "code", "changed"),
    [
        ("migrate legacyAuth authorize > /dev/full", 74, True),
        ("migrate legacyAuth authorize --format html > /dev/full", 74, True),
        ("migrate legacyAuth authorize 2> /dev/full", 0, True),
        ("migrate legacyAuth authorize --format json 2> /dev/full", 74, True),
        ("migrate legacyAuth authorize >&- 2>&-", 0, True),
        ("migrate legacyAuth authorize --dry-run > /dev/full", 2, False),
        ("migrate check --fix --format json > /dev/full", 74, True),
        ("migrate check --baseline b.toml --update-baseline --format json > /dev/full", 74, True),
        ("migrate legacyAuth authorize --commit && migrate undo > /dev/full", 74, True),
    ],
)
def test_exit_2_is_only_for_commands_that_wrote_nothing(repo, command, code, changed):
    made = repo(FILES | {"migrate.toml": '[[rules]]\nold = "legacyAuth"\nnew = "authorize"\n'})
    result = made.shell(command)
    assert (result.code, bool(made.git("status", "--porcelain"))) == (code, changed), result
    assert "Exception ignored" not in result.stderr


def test_control_characters_in_a_path_do_not_reach_the_terminal(repo):
    result = repo(FILES | {"src/\x1b[31m.py": "import auth\ngetattr(auth, input())\n"}).migrate("scan", "legacyAuth")
    assert "src/\\x1b[31m.py:2:15" in result.stdout
    assert "\x1b" not in result.output


def test_a_plain_dry_run_loads_nothing_heavy(repo):
    result = repo(FILES).run(sys.executable, "-X", "importtime", MIGRATE, "legacyAuth", "authorize", "--dry-run")
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    heavy = {"typer", "rich", "pydantic", "libcst", "git", "openai", "anthropic", "jinja2", "tree_sitter_typescript"}
    assert "tree_sitter" in loaded
    assert not loaded & heavy


@pytest.mark.parametrize(
    "line",
    [
        "run a b",
        "run a -n b --path x --path=y -p z --format json --max-passes 7 --max-usd 0.5 --unsure=ignore --all",
        "run --note --all --verify-timeout 3",
        "scan a --why-stale --jobs 2",
        "check one.py --ban a two.py --ban b --strict",
        "apply plan.json --check",
        "undo",
    ],
)
def test_the_quick_reader_agrees_with_typer(line):
    name, *words = line.split()
    command, calls = main._command(name), []

    def spy(**arguments):
        calls.append(arguments)

    spy.__annotations__, spy.__defaults__ = command.__annotations__, command.__defaults__
    application({name: spy})([name, *words], standalone_mode=False)
    invoke(spy, quick_values(parameters_of(command), words))
    by_typer, by_quick_reader = calls
    assert by_quick_reader == by_typer


@pytest.mark.parametrize("line", ["a b c", "--nope", "--path", "--all=1", "--max-passes 0", "--format xml", "-h", "--"])
def test_the_quick_reader_leaves_the_unusual_to_typer(line):
    assert quick_values(parameters_of(main._command("run")), line.split()) is None


def test_a_key_that_two_rules_rename_is_not_said_to_have_no_use(repo):
    rules = "[[rules]]\nold = '$EACH.wrapperStyle'\nnew = 'containerStyle'\neach = ['Options', 'Toast']\n"
    code = (
        "export interface Toast { id: number; wrapperStyle?: string }\n"
        "export interface Options { wrapperStyle?: string }\n"
        "export const notify = (toast: Partial<Toast>) => toast.wrapperStyle;\n"
        "export const show = (options: Options) => notify(options);\n"
    )
    project = repo({"migrate.toml": rules, "toast.ts": code})

    result = project.migrate("run")

    assert project.read("toast.ts") == code.replace("wrapperStyle", "containerStyle")
    assert "No use of" not in result.output
