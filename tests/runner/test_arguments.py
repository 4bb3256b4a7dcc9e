"""Named arguments: what is left for review, and the form in each command."""

import shlex

import pytest

FETCH = "def fetch(url, timeout=1):\n    return timeout\n\n\n"
RENAME = ("fetch(timeout=)", "wait")
CALLER = {"net.py": FETCH, "main.py": "from net import fetch\n\nfetch(1, timeout=2)\n"}
SEND = "function send(o) { return o.timeout; }\n"
WAITING = {
    "handed on": (FETCH + "pool.submit(fetch, 1, timeout=3)", "handed over along with the function"),
    "called under another name": (FETCH + "def f(g):\n    g(1, timeout=3)\nf(fetch)", "is passed around"),
    "in a field": (FETCH + "def f(job):\n    job.get = fetch\ndef g(job):\n    job.get(timeout=3)", "is not known"),
    "given by position": ("def fetch(wait=1, timeout=1): ...\nfetch(1, timeout=2)", "there too"),
    "js: a part of other data": (
        "const fetch = (o) => o.timeout, all = { net: { timeout: 1 } };\nfetch(all.net);\nsave(all);",
        "cannot be followed",
    ),
    "also given to something unknown": (
        FETCH + "def f(g):\n    o = {'timeout': 1}\n    fetch(1, **o)\n    g(**o)\nf(fetch)",
        "is passed around",
    ),
    "a template": (FETCH + "FILTERS = {'get': fetch}\nrender('{{ url|get(timeout=3) }}')", "a template may pass it"),
    "a partial": (FETCH + "def f(g):\n    g(timeout=3)\nf(partial(fetch, 1))", "is passed around"),
    "a subclass": (
        "class fetch:\n    def __init__(self, timeout): ...\nclass B(fetch): ...\ndef f(g):\n    g(timeout=3)\nf(B)",
        "is passed around",
    ),
    "a lost dictionary": (FETCH + "for o in [{'timeout': 1}]:\n    fetch(1, **o)", "may get into what is passed"),
    "a filled dictionary": (FETCH + "o = {}\no.update(load())\nfetch(1, **o)\nk = 'timeout'", "may get into"),
    "filled by a helper": (
        FETCH + "def fill(o):\n    o.setdefault('timeout', 3)\no = {}\nfill(o)\nfetch(1, **o)",
        "written into an object",
    ),
    "js: filled by a helper": (
        "const fetch = (o) => o.timeout, all = { net: {} };\nconst fill = (a) => { a.net.timeout = 1; };\n"
        "fill(all);\nfetch(all.net);",
        "written into an object",
    ),
    "js: a promised object": (
        "const fetch = (o) => o.timeout, load = async () => ({ timeout: 1 });\n"
        "load().then(show);\nfetch(await load());",
        "cannot be followed",
    ),
    "a default": (FETCH + "def g(o=load()):\n    fetch(1, **o)\nsave({'timeout': 1})", "may get into"),
    "js: a default": (
        "const fetch = (o) => o.timeout, g = ({ o } = load()) => fetch(o);\nsave({ timeout: 1 });",
        "may get into",
    ),
    "a flag": (FETCH + "p.add_argument('--timeout')\nfetch(1, **vars(p.parse_args()))", "may get into"),
    "a fake": (FETCH + "patch('a.fetch', lambda url, timeout: 1)", "may stand in"),
    "a mock": (FETCH + "m = patch('a.fetch').start()\nm.assert_called_with(timeout=1)", "a mock of the function"),
    "a wrapper that is passed around": (
        FETCH + "def get(**k):\n    fetch(1, **k)\ndef f(g):\n    g(timeout=3)\nf(get)",
        "get, which hands it on, is passed around",
    ),
    "a decorator": ("@click.option('--timeout')\n" + FETCH, "a decorator of the function"),
    "locals": ("def fetch(timeout):\n    return '{timeout}'.format(**locals())", "takes its locals by name"),
    "a hidden global": ("from os import wait\ndef fetch(timeout):\n    return wait(), timeout", "would hide"),
    "a wrapper with the new name": (FETCH + "def g(wait=0, **k):\n    fetch(1, **k)\ng(timeout=2)", "there too"),
    "js: a shared helper": (SEND + "export const fetch = (o) => send(o);\nsend({ timeout: 1 });", "is shared with"),
    "js: an outside helper": ("export const fetch = (o) => [o.timeout, request(o)];", "cannot be read"),
    "js: a printed object": ("export const fetch = (o) => o.timeout + JSON.stringify(o);", "used as data"),
}


@pytest.mark.parametrize("name", WAITING)
def test_the_rename_waits(repo, name):
    text, reason = WAITING[name]

    result = repo({"a.js" if name.startswith("js") else "a.py": f"{text}\n"}).migrate(*RENAME, "--format", "json")

    assert (result.code, result.report["changed"]) == (1, [])
    assert any(reason in site["reason"] for site in result.sites("remaining")), result.sites("remaining")


def test_a_settings_file_is_listed_only_if_a_spread_may_carry_it(repo):
    service = repo(CALLER | {"c.json": '{"timeout": 3}\n'})
    assert service.migrate(*RENAME, "-n").code == 0

    service.write("job.py", "import json\nfrom net import fetch\n\nfetch(1, **json.load(open('c.json')))\n")

    assert "c.json:1:3: review" in service.migrate(*RENAME).stdout
    assert service.migrate(*RENAME, "--unsure", "rewrite").code == 0
    assert service.read("c.json") == '{"wait": 3}\n'


def test_receivers_decide_the_calls_of_a_method(repo):
    text = "class Store:\n    def get(self, old=0): ...\n\n\ndef f(s, t):\n    s.get(old=1)\n    t.get(old=2)\n"
    service = repo({"a.py": text})

    assert service.migrate("Store.get(old=)", "new", "--unsure", "ignore").code == 1
    assert service.migrate("Store.get(old=)", "new", "--receiver", "s", "--not-receiver", "t").code == 0
    assert service.read("a.py") == text.replace("old", "new", 2)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.jsx",
            "import { Modal } from 'kit';\nconst Wrap = (props) => <Modal {...props} />;\n"
            "const Own = ({ isOpen, ...rest }) => <Modal {...rest} />;\n"
            "export const all = [<Wrap OLD />, <Own isOpen />, createElement(Modal, { OLD: true })];\n",
            None,
        ),
        (
            "a.vue",
            "<script setup>\nimport { Modal } from 'kit';\nconst p = { OLD: 1 };\n</script>\n"
            '<template><Modal v-if="a > 1" :is-open="1" /><modal v-bind="p" /><Other isOpen /></template>\n',
            (":is-open", ":is-shown"),
        ),
        (
            "a.svelte",
            "<script>\nimport { Modal } from 'kit';\nconst p = { OLD: 1 }, isOpen = 1;\n</script>\n"
            "<Modal {...p} /><Modal on:click={() => { a > 1 }} {isOpen} />\n",
            ("{isOpen}", "isShown={isOpen}"),
        ),
    ],
    ids=["jsx", "vue", "svelte"],
)
def test_attributes_of_an_outside_component(repo, path, before, after):
    service = repo({path: before.replace("OLD", "isOpen")})

    assert service.migrate("kit:Modal(isOpen=)", "isShown").code == 0
    assert service.read(path) == before.replace("OLD", "isShown").replace(*after or ("", ""))


def test_only_the_ambiguous_call_of_an_outside_function_stays(repo):
    text = "import { use } from 'kit';\nuse('a', { ttl: 1 });\nuse({ ttl: 2 }, { ttl: 3 });\n"
    service = repo({"a.js": text})

    assert "several of the call's objects" in service.migrate("kit:use(ttl=)", "age").stdout
    assert service.read("a.js") == text.replace("ttl", "age", 1)


def test_a_call_of_something_unknown_is_grouped_by_its_callee(repo):
    calls = (
        "def f(case, get, log):\n    case.assertRaises(OSError, fetch, 1, OLD=1)\n    get(OLD=2)\n    log(timeout=3)\n"
    )
    service = repo({"a.py": FETCH + calls.replace("OLD", "timeout")})

    assert service.migrate(*RENAME, "--receiver", "get", "--not-receiver", "log").code == 0
    assert service.read("a.py").endswith(calls.replace("OLD", "wait"))


def test_there_and_back_restores_a_shorthand(repo):
    text = "const fetch = ({ timeout }) => timeout;\nconst timeout = 1;\nfetch({ timeout });\n"
    service = repo({"a.js": text})

    assert service.migrate(*RENAME).code == 0
    assert "fetch({ wait: timeout })" in service.read("a.js")
    assert service.migrate("fetch(wait=)", "timeout").code == 0
    assert service.read("a.js") == text


def test_an_object_in_another_position_stays(repo):
    text = "const fetch = (body, options) => options.OLD;\nfetch({ timeout: 1 }, { OLD: 2 });\n"
    service = repo({"a.js": text.replace("OLD", "timeout")})

    assert service.migrate(*RENAME).code == 0
    assert service.read("a.js") == text.replace("OLD", "wait")


def test_scan_and_check_list_the_calls(repo):
    service = repo(CALLER)

    for command in (("scan", RENAME[0]), ("check", "--ban", RENAME[0], "main.py")):
        result = service.migrate(*command, "--format", "json")
        assert (result.code, [site["path"] for site in result.sites("remaining")]) == (1, ["main.py"])


def test_rules_and_plans_take_the_form(repo, tmp_path):
    rule = '[[rules]]\nold = "{}"\nnew = "{}"\n'
    rules = [RENAME, ("fetch(wait=)", "fetch(patience=)"), ("fetch(url=)", "address")]
    service = repo(CALLER | {"migrate.toml": "".join(rule.format(*pair) for pair in rules)})

    assert service.migrate("plan", "-o", tmp_path / "plan.json").code == 0
    assert service.migrate("apply", tmp_path / "plan.json").code == 0
    assert service.read("net.py").startswith("def fetch(address, patience=1):")
    assert "fetch(1, patience=2)" in service.read("main.py")
    assert service.migrate("undo").code == 0
    assert service.read("net.py") == FETCH


def test_the_callee_and_its_argument_are_renamed_in_one_run(repo):
    rules = '[[rules]]\nold = "fetch"\nnew = "get"\n[[rules]]\nold = "fetch(timeout=)"\nnew = "wait"\n'
    service = repo(CALLER | {"migrate.toml": rules})

    assert service.migrate("run").code == 0
    assert service.read("main.py") == "from net import get\n\nget(1, wait=2)\n"


@pytest.mark.parametrize("files", [CALLER, {"a.js": "export function fetch({ timeout }) {}\n"}], ids=["py", "js"])
def test_a_bare_name_gets_the_form_as_a_hint(repo, files):
    assert "write 'fetch(timeout=)'" in repo(files).migrate("timeout", "wait").stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fetch(timeout=)", "class", "cannot name an argument in Python"),
        ("fetch(timeout=)", "timeout", "nothing to migrate"),
        ("fetch(timeout=)", "get(wait=)", "names another function"),
        ("fetch", "fetch(wait=)", "OLD has to be one too"),
        ("textwrap:indent(prefix=)", "prefx", "Did you mean prefix?"),
    ],
)
def test_a_rule_that_cannot_mean_anything_is_refused(repo, old, new, message):
    result = repo(CALLER | {"a.py": "from textwrap import indent\n"}).migrate(old, new)

    assert result.code == 2 and message in result.stderr


def test_the_printed_command_finishes_the_rename(repo):
    text = "const fetch = (o) => [o.OLD, request(o)];\nconst run = (job) => job({ OLD: 2 });\nrun(fetch);\n"
    service = repo({"a.js": text.replace("OLD", "timeout")})

    printed = next(line for line in service.migrate(*RENAME).stdout.splitlines() if line.startswith("  migrate "))

    assert printed == "  migrate 'fetch(timeout=)' wait --receiver job --receiver a.js:1"
    assert service.migrate(*RENAME, "--receiver", "job", "--not-receiver", "a.js:1").code == 1
    assert service.migrate(*shlex.split(printed)[1:]).code == 0
    assert service.read("a.js") == text.replace("OLD", "wait")


def run_printed_command(service, *words):
    printed = next(line for line in service.migrate(*words).stdout.splitlines() if line.startswith("  migrate "))
    return service.migrate(*shlex.split(printed)[1:])


def test_the_printed_command_serves_two_methods_and_spares_a_call_that_fits_neither(repo):
    text = """\
class Key:
    def encrypt(self, data, OLD=""):
        return OLD + data

    def decrypt(self, data, OLD=""):
        return data.removeprefix(OLD)


class Cipher:
    def encrypt(self, data, header, iv):
        return header + data


def check(key, cipher):
    return key.decrypt(key.encrypt("a", OLD="1"), OLD="1"), cipher.encrypt("b", header="2", iv=0)


print(*check(*[made() for made in (Key, Cipher)]))
"""
    rules = "".join(f'[[rules]]\nold = "Key.{method}(header=)"\nnew = "aad"\n' for method in ("encrypt", "decrypt"))
    service = repo({"main.py": text.replace("OLD", "header"), "migrate.toml": rules})

    assert run_printed_command(service, "run", "--types", "off").code == 0
    assert service.read("main.py") == text.replace("OLD", "aad")
    assert service.shell("python main.py").stdout == "a 2b\n"


def test_the_printed_command_spares_keys_that_only_share_the_spelling(repo):
    plot = """\
def draw(ax, helper, sink):
    ax.imshow(interpolation="nearest")
    helper(imshow=True)
    sink.style = {"interpolation": "nearest"}
"""
    stats = """\
import json


def quantile(values, OLD="linear"):
    return OLD


JOBS = [quantile]
print(quantile([], **json.loads("{}")))
"""
    service = repo({"plot.py": plot, "stats.py": stats.replace("OLD", "interpolation")})

    assert run_printed_command(service, "quantile(interpolation=)", "method").code == 0
    assert (service.read("plot.py"), service.read("stats.py")) == (plot, stats.replace("OLD", "method"))
    assert service.shell("python stats.py").stdout == "linear\n"


def test_one_command_finishes_several_moves(repo):
    config = "".join(f'[[rules]]\nold = "data/{name}_1.js:"\nnew = "data/{name}-1.js:"\n' for name in "ab")
    test = 'fixture("a_1.js");\nfixture("b_1.js");\n'
    service = repo({"data/a_1.js": "1;\n", "data/b_1.js": "2;\n", "test.js": test, "migrate.toml": config})

    assert run_printed_command(service, "run").code == 0
    assert service.read("test.js") == test.replace("_", "-")


def test_a_key_one_level_deeper_is_guessed_to_be_another(repo):
    plugin = """const { merge } = require("deep");
exports.plugin = function (given) {
  const opts = merge({ base: "/",
    filters: { base: "url" } }, given);
  return [opts.base, opts.filters.base];
};
exports.plugin({ base: "/docs" });
"""
    service = repo({"plugin.js": plugin})

    assert run_printed_command(service, "plugin(base=)", "root").code == 0
    assert 'merge({ root: "/",\n    filters: { base: "url" } }' in service.read("plugin.js")
    assert "[opts.root, opts.filters.base]" in service.read("plugin.js")
