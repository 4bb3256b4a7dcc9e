"""A scenario as a JavaScript program, of CommonJS or ES modules."""

from textwrap import indent

COMMAND = ["node", "runner.cjs"]

# As much of jest as the programs use. Each test file gets fresh modules.
_RUNNER = """\
const fs = require("fs");
globalThis.jest = {
  mock(name, factory) {
    const path = require.resolve(name.replace("..", "."));
    const blank = () => Object.fromEntries(Object.keys(require(path)).map((key) => [key, () => "auto"]));
    const exports = (factory ?? blank)();
    require.cache[path] = { exports, loaded: true };
  },
  spyOn: (owner, key) => ({ mockImplementation: (fake) => (owner[key] = fake) }),
};
(async () => {
  for (const test of fs.readdirSync("tests").sort()) {
    for (const key of Object.keys(require.cache)) delete require.cache[key];
    await import(`./tests/${test}`);
  }
})();
"""


def module_name(module):
    return f"src/{module}.js"


def files(scenario):
    is_esm = scenario.dialect == "esm"
    modules = {"core": _core(scenario)}
    if scenario.new_home == "modern":
        modules["modern"] = _exporting(
            scenario, {scenario.new: _definition(scenario, scenario.new, scenario.swaps_arguments)}
        )
    modules |= {barrel.offer.module: _barrel(barrel, is_esm) for barrel in scenario.barrels}
    modules |= {user.module: _consumer(scenario, user) for user in scenario.consumers}
    can_double = scenario.kind == "method" or (scenario.kind != "class" and not is_esm)
    tests = [_test(scenario, double) for double in [None, *(scenario.doubles if can_double else [])]]
    return {
        "package.json": '{ "type": "module" }\n' if is_esm else "{}\n",
        "runner.cjs": _RUNNER,
        **{module_name(name): text for name, text in modules.items()},
        **{f"tests/{number}.test.js": text for number, text in enumerate(tests)},
    }


def _named(scenario, path, name, local=None):
    if scenario.dialect == "esm":
        return f'import {{ {name}{f" as {local}" if local else ""} }} from "{path}";'
    return f'const {{ {name}{f": {local}" if local else ""} }} = require("{path}");'


def _whole(scenario, path, local):
    return f'import * as {local} from "{path}";' if scenario.dialect == "esm" else f'const {local} = require("{path}");'


def _exporting(scenario, definitions):
    if scenario.dialect == "esm":
        return "\n".join(f"export {text}" for text in definitions.values())
    return "\n".join([*definitions.values(), f"module.exports = {{ {', '.join(definitions)} }};\n"])


def _definition(scenario, name, is_swapped=False):
    if scenario.kind == "constant":
        return f"const {name} = 7;\n"
    if scenario.kind == "class":
        return f"class {name} extends Error {{}}\n"
    keyword = "" if scenario.kind == "method" else "function "
    return f"{keyword}{name}({'b, a' if is_swapped else 'a, b'}) {{\n  return `${{a}}-${{b}}`;\n}}\n"


def _core(scenario):
    top, definitions = "", {scenario.old: _definition(scenario, scenario.old)}
    if scenario.change == "wrapper":
        top = _named(scenario, "./modern.js", scenario.new) + "\n\n"
        definitions[scenario.old] = f"function {scenario.old}(a, b) {{\n  return {scenario.new}(b, a);\n}}\n"
    if scenario.new_home == "core":
        definitions[scenario.new] = _definition(scenario, scenario.new, scenario.swaps_arguments)
    if scenario.kind == "method":
        definitions = {"Client": f"class Client {{\n{indent(''.join(definitions.values()), '  ')}}}\n"}
    if scenario.kind == "class":
        definitions["fail"] = f"function fail() {{\n  throw new {scenario.old}();\n}}\n"
    if scenario.used_at_home and scenario.change != "module":
        definitions["run"] = f"function run() {{\n{indent(_body(scenario, scenario.imported, 'direct', ''), '  ')}}}\n"
    return top + _exporting(scenario, definitions)


def _barrel(barrel, is_esm):
    path, name, offered = f"./{barrel.source.module}.js", barrel.source.name, barrel.offer.name
    if barrel.style == "star":
        return f'export * from "{path}";\n' if is_esm else f'module.exports = {{ ...require("{path}") }};\n'
    if is_esm:
        return f'export {{ {name if name == offered else f"{name} as {offered}"} }} from "{path}";\n'
    entry = name if name == offered else f"{offered}: {name}"
    return f'const {{ {name} }} = require("{path}");\n\nmodule.exports = {{ {entry} }};\n'


def _consumer(scenario, user):
    path, name = f"./{user.source.module}.js", user.source.name
    load = f'await import("{path}")' if scenario.dialect == "esm" else f'require("{path}")'
    statement, reference = {
        "named": (_named(scenario, path, name), name),
        "aliased": (_named(scenario, path, name, "chosen"), "chosen"),
        "module": (_whole(scenario, path, "api"), f"api.{name}"),
        "late": (f"const {{ {name} }} = {load};", name),
        "late module": ("", f"({load}).{name}"),
        "dynamic": (_whole(scenario, path, "held"), f'held["{name}"]'),
    }[user.imports]
    is_late = user.imports.startswith("late")
    top, inner = ([], [statement]) if is_late else ([statement], [])
    parameters = ""
    if scenario.kind == "class":
        top.append(_named(scenario, "./core.js", "fail"))
    if user.use == "at load" and not is_late:
        top.append(f"const early = {reference};")
        reference = "early"
    elif user.use == "default" and not is_late:
        parameters, reference = f"given = {reference}", "given"
    elif user.use == "shadowed":
        parameters = scenario.new if scenario.new != scenario.old else ""
    elif user.use == "value":
        inner.append(f"const value = {reference};")
        reference = "value"
    elif user.use == "stored":
        inner.append(f"const table = {{ {reference if reference == name else f'{name}: {reference}'} }};")
        reference = f"table.{name}"
    body = _body(scenario, reference, user.receiver, " // migrate: ignore" if user.is_ignored else "")
    if user.use == "nested":
        body = f"return (async () => {{\n{indent(body, '  ')}}})();\n"
    definitions = {"run": f"async function run({parameters}) {{\n" + indent("\n".join([*inner, body]), "  ") + "}\n"}
    if user.uses_new and scenario.new_home and scenario.kind == "function":
        top.append(_whole(scenario, f"./{scenario.new_home}.js", "other"))
        definitions["also"] = f"function also() {{\n  return other.{scenario.new}?.(3, 3);\n}}\n"
    return "\n".join(top) + "\n\n" + _exporting(scenario, definitions)


def _body(scenario, reference, receiver, mark):
    if scenario.kind == "function":
        return f"return {reference}(1, 2);{mark}\n"
    if scenario.kind == "constant":
        return f"return String({reference});{mark}\n"
    if scenario.kind == "class":
        return f"try {{\n  fail();\n}} catch (error) {{\n  return error instanceof {reference};{mark}\n}}\n"
    call, made = f".{scenario.old}(1, 2);{mark}\n", f"new ({reference})()"
    override = f'  {scenario.old}(a, b) {{\n    return "sub " + super{call}  }}\n'
    use = f"function use(client) {{\n  return client{call}}}\nreturn use({made});\n"
    return {
        "direct": f"return {made}{call}",
        "variable": f"const client = {made};\nreturn client{call}",
        "declared": f'/** @param {{import("./core.js").Client}} client */\n{use}',
        "unknown": use,
        "subclass": f"class Sub extends {reference} {{}}\nreturn new Sub(){call}",
        "override": f"class Sub extends {reference} {{\n{override}}}\nreturn new Sub(){call}",
    }[receiver]


def _test(scenario, double):
    modules = [user.module for user in scenario.consumers]
    before, after = _double(scenario, double) if double else ([], [])
    if scenario.used_at_home and scenario.change != "module" and not before:  # a mocked module has no code to run
        modules.append("core")
    imports = [_whole(scenario, f"../src/{module}.js", module) for module in modules]
    runs = [f"{module}.{function}?.()" for module in modules for function in ("run", "also")]
    show = f"Promise.all([{', '.join(runs)}]).then((results) => console.log(results.join()));"
    return "\n".join([*before, *imports, *after, "await " + show if scenario.dialect == "esm" else show, ""])


def _double(scenario, double):
    """The lines that go before the imports of the consumers, and those that go after."""
    path, name = f"../src/{double.target.module}.js", double.target.name
    fake = '"fake"' if scenario.kind == "constant" else '() => "fake"'
    owner = "target"
    if scenario.kind == "method":
        owner, name = f"target.{name}.prototype", scenario.old
    elif double.style == "named":
        return [f'jest.mock("{path}", () => ({{ {name}: {fake} }}));'], []
    elif double.style == "whole module" and scenario.kind == "function":
        return [f'jest.mock("{path}");'], []
    replacing = f'jest.spyOn({owner}, "{name}").mockImplementation({fake});'
    return [], [
        _whole(scenario, path, "target"),
        f"{owner}.{name} = {fake};" if double.style == "assignment" else replacing,
    ]
