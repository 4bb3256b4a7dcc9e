"""The plan of a small program and of a migration of it, in no language yet.

OLD and NEW always give the same result, so the program has to print the same whatever moves. Its tests put fakes in
OLD's place and run every consumer, so a fake that catches other uses than before shows too.
"""

import random
from dataclasses import dataclass

CHANGES = {
    "function": ["rename", "rename", "switch", "switch", "switch in module", "template", "wrapper", "module", "move"],
    "class": ["rename", "switch", "switch in module", "move"],
    "method": ["rename", "rename", "switch in module", "template"],
    "constant": ["rename", "switch", "move"],
}
NAMES = {
    "function": ("legacy", "fresh"),
    "class": ("OldError", "FreshError"),
    "method": ("legacy", "fresh"),
    "constant": ("OLD_LIMIT", "FRESH_LIMIT"),
}
IMPORTS = ["named", "named", "aliased", "module", "module", "late", "late module", "dynamic"]
USES = ["plain", "plain", "value", "shadowed", "at load", "nested", "default", "stored"]
RECEIVERS = ["direct", "variable", "declared", "unknown", "subclass", "override"]
DOUBLES = ["named", "named", "object", "assignment", "whole module"]
SCOPES = [[], [], [], ["--path", "src"], ["--path", "src"], ["--path", "src", "--exclude", "*user0*"]]


@dataclass(frozen=True)
class Offer:
    """A module, and the name under which it has the API. For a method, that is the name of its class."""

    module: str
    name: str


@dataclass(frozen=True)
class Barrel:
    source: Offer
    style: str  # named, aliased or star
    offer: Offer


@dataclass(frozen=True)
class Consumer:
    module: str
    source: Offer
    imports: str
    use: str
    receiver: str
    is_ignored: bool
    uses_new: bool


@dataclass(frozen=True)
class Double:
    style: str
    target: Offer


@dataclass(frozen=True)
class Scenario:
    dialect: str  # python, commonjs or esm
    kind: str
    change: str
    barrels: list[Barrel]
    consumers: list[Consumer]
    doubles: list[Double]
    used_at_home: bool
    is_qualified: bool
    options: list[str]

    @property
    def old(self):
        return NAMES[self.kind][0]

    @property
    def new(self):
        keeps_name = self.change == "module" or (self.change == "move" and self.is_qualified)
        return self.old if keeps_name else NAMES[self.kind][1]

    @property
    def imported(self):
        return "Client" if self.kind == "method" else self.old

    @property
    def new_home(self):
        """The module that defines NEW already, if one does."""
        if self.change in ("rename", "move"):
            return None
        return "core" if self.change == "switch in module" or self.kind == "method" else "modern"

    @property
    def swaps_arguments(self):
        return self.change in ("template", "wrapper")

    def arguments(self, module_name):
        """The command line. `module_name` gives a module as a user of this language would type it."""
        if self.change == "module":
            return [f"{module_name('core')}:", f"{module_name('modern')}:", *self.options]
        if self.change == "move":
            return [f"{module_name('core')}:{self.old}", f"{module_name('modern')}:{self.new}", *self.options]
        old, new = (f"Client.{self.old}" if self.kind == "method" else self.old), self.new
        if self.is_qualified:
            old = f"{module_name('core')}:{old}"
            new = f"{module_name('modern')}:{new}" if self.new_home == "modern" else new
        if self.change == "template":
            old, new = f"{old}($A, $B)", f"{new}($B, $A)"
        return [old, new, *self.options]


def scenario_for(seed):
    rng = random.Random(seed)
    dialect = rng.choice(["python", "python", "commonjs", "esm"])
    kind = rng.choice(["function", "function", "function", "class", "method", "method", "constant"])
    change = rng.choice(CHANGES[kind])
    offers = [Offer("core", "Client" if kind == "method" else NAMES[kind][0])]
    barrels = []
    for number in range(rng.choice([0, 0, 1, 2])):
        source, style = rng.choice(offers), rng.choice(["named", "aliased", "star"])
        offers.append(Offer(f"barrel{number}", f"Passed{number}" if style == "aliased" else source.name))
        barrels.append(Barrel(source, style, offers[-1]))
    consumers = [_consumer(rng, f"user{number}", offers) for number in range(rng.randint(1, 3))]
    importing = [Offer(user.module, user.source.name) for user in consumers if user.imports == "named"]
    targets = offers + (importing if dialect == "python" else [])
    doubles = [Double(rng.choice(DOUBLES), rng.choice(targets)) for _ in range(rng.choice([0, 1, 1, 2]))]
    options = rng.choice(SCOPES) + (["--remove-old"] if change != "rename" and rng.random() < 0.3 else [])
    return Scenario(dialect, kind, change, barrels, consumers, doubles, rng.random() < 0.3, rng.random() < 0.5, options)


def _consumer(rng, module, offers):
    styles = (rng.choice(IMPORTS), rng.choice(USES), rng.choice(RECEIVERS))
    return Consumer(module, rng.choice(offers), *styles, is_ignored=rng.random() < 0.12, uses_new=rng.random() < 0.2)
