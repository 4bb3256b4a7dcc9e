"""Unsure sites by receiver, and rules that are for one language."""

import json
import shlex

import pytest

from tests.runner.terminal import needs_terminal, on_terminal

LOGGER = "class Logger:\n    def warn(self, text):\n        return text\n"
WORKER = """def work(job, response, services):
    job.log.warn("one")
    job.log.warn(response.warn("two"))
    response.warn("three")
    services["it's"].warn("four")
"""
FILES = {"logs.py": LOGGER, "worker.py": WORKER}
RENAME = ("Logger.warn", "warning")
ODD = 'services["it\'s"]'
DECIDED = ("--receiver", "job.log", "--not-receiver", "response", "--not-receiver", ODD)
DONE = WORKER.replace("log.warn", "log.warning")
SLUGIFY = {
    "text.py": "def slugify(title):\n    return title\n",
    "text.js": "// slugify\nexport function slugify(title) {}\n",
}


@pytest.mark.parametrize("command", [(*RENAME, "-n"), ("scan", *RENAME), ("check", "--ban", "Logger.warn")])
def test_groups_are_shown_with_their_lines_and_a_flag_to_paste(repo, command):
    output = repo(FILES).migrate(*command).output

    flags = [shlex.split(line, comments=True) for line in output.splitlines() if line.startswith("  --receiver")]
    assert flags == [["--receiver", "job.log"], ["--receiver", "response"], ["--receiver", ODD]]
    assert "--receiver job.log" in output and "# 2 sites" in output
    assert 'response.warn("three")' in output


def test_a_group_that_is_ruled_out_is_unrelated_and_needs_no_alias(repo):
    service = repo(FILES)

    result = service.migrate(*RENAME, *DECIDED, "--receiver", "nothing", "--format", "json")

    assert result.code == 0
    assert [site["receiver"] for site in result.sites("unrelated")] == ["response", "response", ODD]
    assert (service.read("worker.py"), service.read("logs.py")) == (DONE, LOGGER.replace("warn", "warning"))


def test_what_is_proved_is_not_overruled(repo):
    service = repo({"logs.py": f"{LOGGER}\n\nlog = Logger()\nlog.warn(1)\n"})

    assert service.migrate(*RENAME, "--not-receiver", "log").code == 0
    assert "log.warning(1)" in service.read("logs.py")


def test_a_chain_is_named_on_one_line_and_keeps_its_name_while_it_moves(repo):
    service = repo({"logs.py": LOGGER, "a.py": "def f(q):\n    return (q\n        .warn(1)\n        .warn(2))\n"})

    assert "--receiver 'q.warn(1)'" in service.migrate("scan", *RENAME).stderr
    assert service.migrate(*RENAME, "--receiver", "q", "--not-receiver", "q.warn(1)").code == 0
    assert ".warning(1)\n        .warn(2)" in service.read("a.py")


def test_long_lists_are_cut_in_a_run_and_whole_in_a_scan(repo):
    calls = "".join(f"    a.warn({n})\n    a.b{n}.warn(0)\n" for n in range(20))
    service = repo({"logs.py": LOGGER, "a.py": f"def f(a):\n{calls}"})

    summary = service.migrate(*RENAME, "-n").stderr

    assert "and 17 more" in summary and "and 6 smaller groups, with 6 sites" in summary
    assert service.migrate("scan", *RENAME).stdout.count("review call") == 40


def test_a_check_fails_on_a_group_that_the_rule_takes(repo):
    rule = '[[rules]]\nold = "Logger.warn"\nreceivers = ["job.log"]\nnot_receivers = ["response"]\n'
    result = repo(FILES | {"migrate.toml": rule}).migrate("check", "--format", "json")

    levels = [(site["receiver"], site["level"]) for site in result.report["sites"]]
    assert (result.code, levels) == (1, [("job.log", "error"), ("job.log", "error"), (ODD, "warning")])


def test_with_several_rules_the_key_of_a_rule_is_offered(repo):
    rules = '[[rules]]\nold = "Logger.warn"\n[[rules]]\nold = "other"\n'

    assert 'receivers = ["job.log"]' in repo(FILES | {"migrate.toml": rules}).migrate("check").stderr


def test_a_plan_keeps_receivers_and_language(repo, tmp_path):
    service = repo(FILES | {"a.js": "export const f = (x) => x.warn();\n"})
    plan = tmp_path / "plan.json"

    service.migrate("plan", *RENAME, *DECIDED, "--language", "python", "-o", plan)

    assert json.loads(plan.read_text())["rules"][0]["language"] == "python"
    assert service.migrate("apply", plan).code == 0
    assert service.read("worker.py") == DONE


def test_the_page_has_the_groups(repo):
    page = repo(FILES).migrate(*RENAME, "-n", "--format", "html").stdout

    assert "<code>--receiver job.log</code><b>2 sites</b>" in page


@needs_terminal
@pytest.mark.parametrize(
    ("keys", "code", "want", "has_alias"),
    [("yuyy", 0, DONE.replace('"].warn', '"].warning'), False), ("ynny", 0, DONE, True), ("yq", 1, WORKER, False)],
)
def test_one_answer_decides_a_group(repo, keys, code, want, has_alias):
    service = repo(FILES)

    session = on_terminal(service, *RENAME, "-i", keys=keys)

    assert "(group 1/2) job.log  unsure, 2 sites" in session.text
    assert (session.code, service.read("worker.py")) == (code, want)
    assert service.read("logs.py").count("warn") > 1 if has_alias else service.read("logs.py").count("warn") == 1


@needs_terminal
def test_a_group_can_be_split(repo):
    service = repo({"logs.py": LOGGER, "a.py": "def f(a):\n    a.warn(1)\n    a.warn(2)\n"})

    assert on_terminal(service, *RENAME, "-i", keys="syny").code == 0
    assert service.read("a.py") == "def f(a):\n    a.warning(1)\n    a.warn(2)\n"


def test_each_language_has_its_own_rule(repo):
    rule = '[[rules]]\nold = "slugify"\nnew = "{}"\nlanguage = "{}"\n'
    config = rule.format("make_slug", "python") + rule.format("makeSlug", "javascript")
    service = repo(SLUGIFY | {"migrate.toml": config})

    assert service.migrate("run", "--language", "python", "--mentions").code == 0
    assert "make_slug" in service.read("text.py") and service.read("text.js") == SLUGIFY["text.js"]
    assert service.migrate("run").code == 0
    assert "function makeSlug" in service.read("text.js")


def test_a_check_keeps_to_its_language(repo):
    service = repo(SLUGIFY | {"a.js": "import { slugify } from './text.js';\nslugify();\n"})

    assert service.migrate("check", "--ban", "slugify", "--language", "python").code == 0
    assert service.migrate("check", "--ban", "slugify", "--language", "javascript").code == 1


def test_a_qualified_name_is_looked_for_only_where_its_module_can_be_imported(repo):
    files = {"a.py": "import tracekit\n\ntracekit.Logger().warn(1)\n", "a.js": "export const f = (x) => x.warn();\n"}

    result = repo(files).migrate("tracekit:Logger.warn", "warning", "--format", "json")

    assert (result.code, result.report["changed"]) == (0, ["a.py"])


@pytest.mark.parametrize(
    ("extra", "message"),
    [('language = "rust"', "Write python or javascript"), ('receivers = ["a"]\nnot_receivers = ["a"]', "both taken")],
)
def test_a_rule_that_cannot_mean_anything_is_refused(repo, extra, message):
    result = repo({"migrate.toml": f'[[rules]]\nold = "a"\nnew = "b"\n{extra}\n'}).migrate("run")

    assert result.code == 2 and message in result.stderr


def test_no_command_is_guessed_for_a_hook_that_another_plugin_keeps(repo):
    host = "import importlib\n\n\ndef start(plugin):\n    plugin.setup()\n\n\nstart(importlib.import_module(input()))\n"
    service = repo({"host.py": host, "audit.py": "def setup(): ...\n", "cache.py": "def setup(): ...\n"})

    result = service.migrate("audit:setup", "install")

    assert result.code == 1 and "host.py:5:12" in result.output
    assert "migrate audit:setup install --" not in result.output


def test_a_full_path_in_settings_is_guessed_to_be_a_use(repo):
    service = repo({"app.py": "def handle(): ...\n", "template.yaml": "Handler: app.handle\n"})

    assert (
        "migrate handle respond --receiver template.yaml:1 --remove-old\n"
        in service.migrate("handle", "respond").output
    )


def test_no_word_is_guessed_to_be_a_use_where_the_module_has_to_change_too(repo):
    files = {"app.py": "def handle(): ...\n", "api.py": "def respond(): ...\n", "stack.yaml": "Handler: app.handle\n"}

    result = repo(files).migrate("handle", "respond")

    assert result.code == 1 and "stack.yaml:1:14" in result.output
    assert "--receiver stack.yaml" not in result.output


def test_a_method_of_every_object_is_guessed_by_its_receiver(repo):
    service = repo({"main.js": "export const show = (err, reply) => err.toString() + reply.toString();\n"})

    assert "--receiver err --not-receiver reply\n" in service.migrate("Error.toString()", "$SELF.message").output


def test_a_method_of_every_list_is_guessed_by_its_receiver(repo):
    frames = "class DataFrame:\n    def append(self, row): ...\n"
    service = repo({"frames.py": frames, "main.py": "def add(df, seen):\n    df.append(1)\n    seen.append(1)\n"})

    assert "--receiver df --not-receiver seen" in service.migrate("DataFrame.append", "add_row").output


def test_a_receiver_with_members_that_the_class_lacks_is_guessed_to_be_another(repo):
    fold = "class Fold:\n    def __init__(self):\n        self.start = 0\n"
    service = repo({"fold.py": fold, "path.py": "def parts(i):\n    return i.start, i.stop, i.step\n"})

    assert "init --not-receiver i " in service.migrate("Fold.start", "init").output


def test_a_field_of_one_word_gets_no_guess_without_a_sign(repo):
    render = (
        "export const isRadio = (input) => input.type === 'radio';\nexport const icon = (options) => options.type;\n"
    )
    dialog = repo({"index.d.ts": "export interface Options {\n  type?: string;\n}\n", "render.js": render})

    output = dialog.migrate("Options.type", "icon").output

    assert "To settle all but 1 site" in output
    assert "migrate Options.type icon --receiver options\n" in output
