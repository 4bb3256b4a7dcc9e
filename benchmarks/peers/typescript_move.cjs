// Has the TypeScript language service move a module-level definition: PATH NAME DESTINATION. Exits 2 if it refuses.
const fs = require("node:fs");
const { resolve } = require("node:path");
const ts = require("typescript");

const [path, name, destination] = process.argv.slice(2);
fs.appendFileSync(destination, "");
const files = ts.sys.readDirectory(resolve("src"), [".ts", ".tsx"]);
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => ({
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  }),
  getScriptFileNames: () => files,
  getScriptVersion: () => "0",
  getScriptSnapshot: (file) => (ts.sys.fileExists(file) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(file)) : undefined),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});
const source = service.getProgram().getSourceFile(resolve(path));
const statements = source.statements.filter((statement) => statement.name?.text === name);
const range = { pos: statements[0].getStart(source), end: statements.at(-1).end };
const result = service.getEditsForRefactor(
  resolve(path),
  ts.getDefaultFormatCodeSettings("\n"),
  range,
  "Move to file",
  "Move to file",
  { allowTextChangesInNewFiles: true },
  { targetFile: resolve(destination) },
);
if (!result?.edits.length) process.exit(2);
for (const { fileName, textChanges } of result.edits) {
  let text = fs.readFileSync(fileName, "utf8");
  for (const { span, newText } of [...textChanges].reverse()) {
    text = text.slice(0, span.start) + newText + text.slice(span.start + span.length);
  }
  fs.writeFileSync(fileName, text);
}
