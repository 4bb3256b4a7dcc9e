"""A scenario as a Python program."""

import sys
from textwrap import indent

COMMAND = [sys.executable, "-S", "tests/check.py"]


def module_name(module):
    return f"app.{module}"


def files(scenario):
    modules = {"__init__": "", "core": _core(scenario)}
    if scenario.new_home == "modern":
        modules["modern"] = _definition(scenario, scenario.new, scenario.swaps_arguments)
    modules |= {barrel.offer.module: _barrel(barrel) for barrel in scenario.barrels}
    modules |= {user.module: _consumer(scenario, user) for user in scenario.consumers}
    return {f"src/app/{name}.py": text for name, text in modules.items()} | {"tests/check.py": _check(scenario)}


def _definition(scenario, name, is_swapped=False):
    parameters = "b, a" if is_swapped else "a, b"
    if scenario.kind == "constant":
        return f"{name} = 7\n"
    if scenario.kind == "class":
        return f"class {name}(Exception):\n    pass\n"
    receiver = "self, " if scenario.kind == "method" else ""
    return f"def {name}({receiver}{parameters}):\n    return f'{{a}}-{{b}}'\n"


def _core(scenario):
    parts = [_definition(scenario, scenario.old)]
    if scenario.change == "wrapper":
        parts = [
            f"from app.modern import {scenario.new}\n",
            f"def {scenario.old}(a, b):\n    return {scenario.new}(b, a)\n",
        ]
    if scenario.new_home == "core":
        parts.append(_definition(scenario, scenario.new, scenario.swaps_arguments))
    if scenario.kind == "method":
        parts = ["class Client:\n" + indent("\n".join(parts), "    ")]
    if scenario.kind == "class" and scenario.change != "module":
        parts.append(f"def fail():\n    raise {scenario.old}()\n")
    if scenario.used_at_home and scenario.change != "module":
        parts.append("def run():\n" + indent(_body(scenario, scenario.imported, "direct", ""), "    "))
    return "\n\n".join(parts)


def _barrel(barrel):
    entry = {"named": barrel.source.name, "aliased": f"{barrel.source.name} as {barrel.offer.name}", "star": "*"}
    return f"from .{barrel.source.module} import {entry[barrel.style]}\n"


def _consumer(scenario, user):
    module, name = user.source.module, user.source.name
    statement, reference = {
        "named": (f"from app.{module} import {name}", name),
        "aliased": (f"from .{module} import {name} as chosen", "chosen"),
        "module": (f"from app import {module}", f"{module}.{name}"),
        "late": (f"from app.{module} import {name}", name),
        "late module": (f"import app.{module}", f"app.{module}.{name}"),
        "dynamic": (f"import app.{module} as held", f"getattr(held, '{name}')"),
    }[user.imports]
    is_late = user.imports.startswith("late")
    top, inner = ([], [statement]) if is_late else ([statement], [])
    parameters = ""
    if scenario.kind == "class":
        top.append("from app.core import fail")
    if user.use == "at load" and not is_late:
        top.append(f"early = {reference}")
        reference = "early"
    elif user.use == "default" and not is_late:
        parameters, reference = f"given={reference}", "given"
    elif user.use == "shadowed":
        parameters = f"{scenario.new}=None" if scenario.new != scenario.old else ""
    elif user.use == "value":
        inner.append(f"value = {reference}")
        reference = "value"
    elif user.use == "stored":
        inner.append(f"table = [{reference}]")
        reference = "table[0]"
    receiver = "unknown" if user.use == "stored" and user.receiver == "declared" else user.receiver  # no type
    body = _body(scenario, reference, receiver, "  # migrate: ignore" if user.is_ignored else "")
    if user.use == "nested":
        body = "def inner():\n" + indent(body, "    ") + "return inner()\n"
    text = "\n".join(top) + f"\n\n\ndef run({parameters}):\n" + indent("\n".join([*inner, body]), "    ")
    if user.uses_new and scenario.new_home and scenario.kind == "function":
        also = f"def also():\n    return other.{scenario.new}(3, 3)\n"
        text = f"from app import {scenario.new_home} as other\n{text}\n\n{also}"
    return text


def _body(scenario, reference, receiver, mark):
    if scenario.kind == "function":
        return f"return {reference}(1, 2){mark}\n"
    if scenario.kind == "constant":
        return f"return str({reference}){mark}\n"
    if scenario.kind == "class":
        handlers = f"except {reference}:{mark}\n    return 'caught'\nexcept Exception:\n    return 'missed'\n"
        return f"try:\n    fail()\n{handlers}"
    call = f".{scenario.old}(1, 2){mark}\n"
    override = f"    def {scenario.old}(self, a, b):\n        return 'sub ' + super(){call}"
    return {
        "direct": f"return {reference}(){call}",
        "variable": f"client = {reference}()\nreturn client{call}",
        "declared": f"def use(client: {reference}):\n    return client{call}return use({reference}())\n",
        "unknown": f"def use(client):\n    return client{call}return use({reference}())\n",
        "subclass": f"class Sub({reference}):\n    pass\nreturn Sub(){call}",
        "override": f"class Sub({reference}):\n{override}return Sub(){call}",
    }[receiver]


def _check(scenario):
    modules = [user.module for user in scenario.consumers]
    if scenario.used_at_home and scenario.change != "module":
        modules.append("core")
    text = (
        "import importlib\nimport sys\nfrom unittest import mock\n\nsys.path.insert(0, 'src')\n"
        + "".join(
            f"import app.{module}\n" for module in [*modules, *(double.target.module for double in scenario.doubles)]
        )
        + "\n\ndef show():\n"
        + "".join(f"    print(app.{module}.run())\n" for module in modules)
    )
    for user in scenario.consumers:
        if user.uses_new and scenario.new_home and scenario.kind == "function":
            text += f"    print(app.{user.module}.also())\n"
    doubles = [] if scenario.kind == "class" else scenario.doubles
    return text + "\n\nshow()\n" + "".join(_double(scenario, double) for double in doubles)


def _double(scenario, double):
    owner, name = f"app.{double.target.module}", double.target.name
    fake = "'fake'" if scenario.kind == "constant" else "lambda *_: 'fake'"
    if scenario.kind == "method":
        owner, name = f"{owner}.{name}", scenario.old
    if double.style == "assignment":
        return f"real = {owner}.{name}\n{owner}.{name} = {fake}\nshow()\n{owner}.{name} = real\n"
    user = next((user for user in scenario.consumers if user.imports == "module"), None)
    if double.style == "whole module" and user and scenario.kind == "function":
        setup = f"    fake.{user.source.name}.return_value = 'fake'\n"
        return f"with mock.patch('app.{user.module}.{user.source.module}') as fake:\n{setup}    show()\n"
    patch = f"patch.object({owner}, '{name}'" if double.style == "object" else f"patch('{owner}.{name}'"
    return f"with mock.{patch}, {fake}):\n    show()\n"
