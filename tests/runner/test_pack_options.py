"""--pack and `packs`, with a small pack of the test's own."""

import json

import pytest

from runner import packs

PACK = """
description = "shop 1 to 2"
notice = "support for shop 1 may end"
language = "python"
rules = [
  { old = "shop:buy", new = "shop:purchase" },
  { old = "shop:sell", new = "shop:offer" },
  { old = "shop:haggle", note = "prices are fixed now" },
  { old = "shop:steal", new = "shop:borrow" },
  { old = "shop:total", new = "shop:amount" },
]
"""
INSTALLED = {
    ".gitignore": ".venv/\n",
    ".venv/pyvenv.cfg": "",
    ".venv/lib/python3.11/site-packages/shop.py": "".join(
        f"def {name}(): ...\n" for name in ("buy", "purchase", "sell", "haggle", "steal", "total", "amount")
    ),
}
BUYING = {"app.py": "import shop\n\ntotal = shop.buy()\n"}
BOUGHT = "import shop\n\ntotal = shop.purchase()\n"


@pytest.fixture(autouse=True)
def shop_pack(tmp_path, monkeypatch):
    (tmp_path / "shop2.toml").write_text(PACK)
    monkeypatch.setattr(packs, "FOLDER", str(tmp_path))


def test_nothing_is_said_of_rules_that_have_no_use(repo):
    made = repo(INSTALLED | BUYING)

    result = made.migrate("run", "--pack", "shop2")

    assert (result.code, made.read("app.py")) == (0, BOUGHT)
    assert "shop2: support for shop 1 may end" in result.stdout
    assert not any(word in result.output for word in ("sell", "steal", "total", "unrelated", "No use"))


def test_a_rule_whose_new_is_not_installed_leaves_its_uses_and_the_others_run(repo):
    made = repo(INSTALLED | BUYING | {"stall.py": "import shop\n\nshop.sell()\nshop.haggle()\n"})

    result = made.migrate("run", "--pack", "shop2", "--format", "json")

    assert (result.code, result.report["changed"]) == (1, ["app.py"])
    lacking, listed = result.sites("remaining")
    assert lacking["reason"] == "the installed version has no shop:offer"
    assert (listed["action"], listed["advice"]) == ("refactor", "prices are fixed now")


def test_the_config_names_packs_and_its_own_rule_wins(repo):
    config = 'packs = ["shop2"]\nrules = [{ old = "shop:sell", new = "shop:amount" }]\n'
    made = repo(INSTALLED | BUYING | {"migrate.toml": config, "stall.py": "import shop\n\nshop.sell()\n"})

    assert made.migrate("check").code == 1
    assert made.migrate("run").code == 0
    assert (made.read("app.py"), made.read("stall.py")) == (BOUGHT, "import shop\n\nshop.amount()\n")
    assert made.migrate("check").code == 0


def test_scan_and_check_list_only_the_uses(repo):
    made = repo(INSTALLED | BUYING | {"notes.py": "buy = 1  # buy\n"})

    for command in ("scan", "check"):
        result = made.migrate(command, "--pack", "shop2")
        assert result.code == 1
        assert [line.partition(" ")[0] for line in result.stdout.splitlines()] == ["app.py:3:14:"]
    assert made.migrate("check", "--pack", "shop2", "--fix").code == 1
    assert made.read("app.py") == BOUGHT


def test_a_plan_holds_the_rules_that_have_a_use(repo):
    made = repo(INSTALLED | BUYING | {"stall.py": "import shop\n\nshop.sell()\n"})

    made.migrate("plan", "--pack", "shop2", "-o", "plan.json")

    assert [rule["old"] for rule in json.loads(made.read("plan.json"))["rules"]] == ["shop:buy", "shop:sell"]
    assert made.migrate("apply", "plan.json").code == 1
    assert made.read("app.py") == BOUGHT


@pytest.mark.parametrize("command", ["run", "scan", "check", "plan"])
def test_an_unknown_pack_is_refused_with_the_near_name(repo, command):
    result = repo(BUYING).migrate(command, "--pack", "shop")

    assert result.code == 2
    assert "Did you mean shop2?" in result.stderr


def test_list_packs(repo):
    assert repo(git=False).migrate("--list-packs").stdout == "shop2  shop 1 to 2\n"


def test_declarations_and_text_go_through_a_plan_and_a_check(repo):
    config = r"""
    rules = [
      { old = "colour", text = 'colour(s?)', new = 'color\1', files = ["*.html"] },
      { old = "shop:Cart.Meta.size = $SIZE", new = "limit = $SIZE", where = { SIZE = ["/^[0-9]/", "not /^0/"] } },
    ]
    """
    cart = "import shop\n\n\nclass Big(shop.Cart):\n    class Meta:\n        size = 9\n"
    made = repo({"migrate.toml": config, "page.html": "colours\n", "cart.py": cart})

    assert [line.partition(" ")[0] for line in made.migrate("check").stdout.splitlines()] == [
        "cart.py:6:9:",
        "page.html:1:1:",
    ]
    assert made.migrate("plan", "-o", "../plan.json").code == 0
    assert made.migrate("apply", "../plan.json").code == 0
    assert (made.read("page.html"), made.read("cart.py")) == ("colors\n", cart.replace("size", "limit"))
    assert made.migrate("check").code == 0


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        ('old = "shop:buy", new = "shop:purchase", since = "2"', "`since` is a version of a Python `library`"),
        ('old = "shop:buy", only_matches = true', "goes with a pattern"),
        ('old = "shop:buy", unsure_beside = ["a"]', "goes with a declaration"),
        ('old = "shop:Cart.size = $A", new = "limit"', "NEW has to be one too"),
        ('old = "shop:Cart.size = $A", new = "limit = $B"', "$B in 'limit = $B' is not one of"),
        ('old = "shop:Cart.size = $A", where = { A = "list" }', "/regular expression/"),
        ('old = "class shop:Cart.Meta: $$$A", new = "meta = 1"', "can only become a call"),
        ("old = 'a', text = 'a', new = '\\2', files = ['*']", "`new` does not fit it"),
        ("old = 'a', text = 'a', where = { B = '/b/' }, files = ['*']", "no group of `text`"),
        ('old = "shop:buy($A)", where = { FILE = "list" }', "FILE is text"),
    ],
)
def test_a_rule_that_can_mean_nothing_is_refused(repo, rule, says):
    result = repo(BUYING | {"migrate.toml": f"rules = [{{ {rule} }}]"}).migrate("run")

    assert result.code == 2
    assert says in result.stderr


def test_a_check_finds_what_no_template_of_the_pack_fits(repo, monkeypatch):
    monkeypatch.undo()
    made = repo({"models.py": "from datetime import datetime\n\nDEFAULT = datetime.utcnow\n"})

    result = made.migrate("check", "--pack", "python-stdlib")

    assert (result.code, result.stdout.partition(" ")[0]) == (1, "models.py:3:20:")


def test_a_commit_names_only_what_was_migrated(repo):
    made = repo(INSTALLED | {"app.py": "import shop\n\nshop.buy()\nshop.haggle()\n"})

    made.migrate("run", "--pack", "shop2", "--commit")

    assert made.git("log", "-1", "--format=%B").strip() == "Migrate shop:buy to shop:purchase"


def test_a_text_rule_that_breaks_a_file_leaves_its_site(repo):
    rules = """rules = [
      { old = "shop:buy", new = "shop:purchase" },
      { old = "fine", text = "first", new = "second", files = ["*.py"] },
      { old = "open", text = "1", new = "(", files = ["*.py"] },
    ]"""
    made = repo(INSTALLED | BUYING | {"a.py": "a = 1\n", "b.py": "# first\n# 1\n", "migrate.toml": rules})

    result = made.migrate("run", "--format", "json")

    assert (result.code, [site["path"] for site in result.sites("remaining")]) == (1, ["a.py"])
    assert [made.read(name) for name in ("app.py", "a.py", "b.py")] == [BOUGHT, "a = 1\n", "# second\n# (\n"]


def test_a_common_name_on_an_unknown_receiver_is_counted_and_can_be_taken(repo):
    made = repo(INSTALLED | {"app.py": "import shop\n\ndef pay(store):\n    store.buy()\n\npay(shop)\n"})

    spared = made.migrate("run", "--pack", "shop2")
    taken = made.migrate("run", "--pack", "shop2", "--receiver", "store")

    assert (spared.code, taken.code) == (0, 0)
    assert "1 kept: a common name on an unknown receiver" in spared.output
    assert "store.purchase()" in made.read("app.py")
