"""After `git mv`, where only git's own record tells what a path meant."""

FILES = {
    ".gitignore": "generated\n",
    "package.json": '{ "name": "shop" }\n',
    "src/util/text.js": 'exports.text = "text";\nexports.clock = () => require("../timers/clock").clock;\n',
    "src/timers/clock.js": (
        'const path = require("path");\n'
        'const { text } = require("../util/text");\n'
        'const { version } = require("../generated/version");\n'
        'exports.clock = [text, version, path.basename(path.join(__dirname, ".."))].join(" ");\n'
    ),
    "main.js": 'console.log(require("./src/util/text").clock());\n',
}


def test_two_folders_that_import_each_other_were_moved_at_once(repo, needs):
    program = repo(FILES)
    program.write("src/generated/version.js", "exports.version = 2;\n")
    (program.root / "src/core").mkdir()
    program.git("mv", "src/util", "src/core/util")
    program.git("mv", "src/timers", "src/core/time")

    assert program.migrate("src/util:", "src/core/util:").code == 0
    assert program.migrate("src/timers:", "src/core/time:").code == 0

    assert program.run(needs("node"), "main.js").stdout == "text 2 src\n"
    assert program.migrate("src/timers:", "src/core/time:", "--dry-run").stdout == ""
