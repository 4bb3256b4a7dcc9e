"""What `--deprecate` writes in a library, `run --deprecated` migrates in those who install it."""

import sys
import zipfile

PYTHON_LIBRARY = {
    "shopkit/__init__.py": (
        "from shopkit.core import LIMIT, Basket, fetch, price\nfrom shopkit.text import slug\n\n"
        '__all__ = ["LIMIT", "Basket", "fetch", "price", "slug"]\n'
    ),
    "shopkit/core.py": """\
LIMIT = 3


def price(net, *, tax=2):
    return net + tax


async def fetch(name):
    return name.upper()


class Basket:
    def add(self, item, count=1):
        return [item] * count

    @property
    def size(self):
        return 0
""",
    "shopkit/text.py": "def slug(text):\n    return text.lower()\n",
}
PYTHON_STEPS = [
    ("shopkit.core:price", "gross"),
    ("shopkit.core:fetch", "load"),
    ("Basket.add", "put"),
    ("Basket.size", "count"),
    ("shopkit.core:Basket", "Cart"),
    ("shopkit.core:LIMIT", "MOST"),
    ("shopkit.text:slug", "shopkit.urls:slug"),
]
PYTHON_CONSUMER = """\
import asyncio

import shopkit
from shopkit import Basket, price
from shopkit.core import LIMIT
from shopkit.text import slug

basket = Basket()
print(price(1), price(1, tax=5), *map(price, [7]), asyncio.run(shopkit.fetch("a")))
print(basket.add("tea", count=2), basket.size, LIMIT, slug("A"))
"""
TYPESCRIPT_LIBRARY = {
    ".gitignore": "dist/\n*.tgz\n",
    "package.json": (
        '{ "name": "shop-kit", "version": "2.0.0", "type": "module", "files": ["dist"],'
        ' "main": "dist/index.js", "types": "dist/index.d.ts" }\n'
    ),
    "src/index.ts": 'export { Basket, LIMIT, price } from "./core.js";\nexport type { Item } from "./core.js";\n',
    "src/core.ts": """\
export const LIMIT = 3;

export interface Item {
  name: string;
}

export function price(net: number, tax = 2): number {
  return net + tax;
}

export class Basket {
  add(item: Item): string {
    return item.name;
  }
}
""",
}
TYPESCRIPT_STEPS = [
    ("price", "gross"),
    ("Basket.add", "put"),
    ("Basket", "Cart"),
    ("LIMIT", "MOST"),
    ("Item", "Product"),
]
TYPESCRIPT_CONSUMER = """\
import { Basket, LIMIT, price, type Item } from "shop-kit";

const item: Item = { name: "tea" };
const basket: Basket = new Basket();
console.log(price(1), basket.add(item), LIMIT);
"""
TSC = ("--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022,dom", "--skipLibCheck")


def deprecating(library, steps):
    for old, new in steps:
        result = library.migrate("run", old, new, "--deprecate")
        assert result.code == 0, result
    return library


def succeeded(result):
    assert result.code == 0, result
    return result.stdout


def wheel_of(library):
    path = library.root.parent / "shopkit-2.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in library.snapshot().items():
            wheel.writestr(name, content)
        wheel.writestr("shopkit-2.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: shopkit\nVersion: 2.0\n")
        wheel.writestr("shopkit-2.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("shopkit-2.0.dist-info/RECORD", "")
    return path


def test_through_an_installed_wheel(repo):
    wheel = wheel_of(deprecating(repo(PYTHON_LIBRARY), PYTHON_STEPS))
    consumer = repo({".gitignore": ".venv/\n", "main.py": PYTHON_CONSUMER})
    python = consumer.root / ".venv/bin/python"
    succeeded(consumer.run(sys.executable, "-m", "venv", "--without-pip", ".venv"))
    succeeded(consumer.run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel))
    before = consumer.run(python, "-W", "always", "main.py")
    printed = succeeded(before)
    assert all(f"{old.rpartition(':')[2].rpartition('.')[2]} is deprecated" in before.stderr for old, _ in PYTHON_STEPS)

    succeeded(consumer.migrate("run", "--deprecated"))

    assert succeeded(consumer.run(python, "-W", "error", "main.py")) == printed
    assert all(name in consumer.read("main.py") for name in ("gross(1)", ".load(", "Cart()", ".put(", "MOST"))


def test_through_a_packed_npm_package(repo, needs):
    npm, node, tsgo = needs("npm"), needs("node"), needs("tsgo")
    library = deprecating(repo(TYPESCRIPT_LIBRARY), TYPESCRIPT_STEPS)
    offline = {"npm_config_cache": str(library.root.parent / "npm"), "npm_config_update_notifier": "false"}
    succeeded(library.run(tsgo, *TSC, "--declaration", "--rootDir", "src", "--outDir", "dist", "src/index.ts"))
    succeeded(library.run(npm, "pack", "--offline", env=offline))
    files = {".gitignore": "node_modules/\nmain.js\n", "package.json": '{ "type": "module" }\n'}
    consumer = repo(files | {"main.ts": TYPESCRIPT_CONSUMER})
    install = ("install", "--offline", "--no-save", "--no-audit", "--no-fund", library.root / "shop-kit-2.0.0.tgz")
    succeeded(consumer.run(npm, *install, env=offline))

    succeeded(consumer.migrate("run", "--deprecated"))

    migrated = consumer.read("main.ts")
    assert not any(old in migrated for old in ("Basket", "LIMIT", "price", "Item", ".add(")), migrated
    succeeded(consumer.run(tsgo, *TSC, "main.ts"))
    assert succeeded(consumer.run(node, "main.js")) == "3 tea 3\n"
