// Reads [{path, name}] on stdin. Prints, for each, the [path, line, column] places
// at which the TypeScript language service would rename it. With --list, prints the module-level names.
const fs = require("node:fs");
const { relative, resolve, sep } = require("node:path");
const ts = require("typescript");

const files = ts.sys.readDirectory(resolve("src"), [".ts", ".tsx"]).sort();
const service = ts.createLanguageService({
  getCompilationSettings: () => ({
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
  }),
  getScriptFileNames: () => files,
  getScriptVersion: () => "0",
  getScriptSnapshot: (path) => (ts.sys.fileExists(path) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(path)) : undefined),
  getCurrentDirectory: ts.sys.getCurrentDirectory,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  fileExists: ts.sys.fileExists,
  readFile: ts.sys.readFile,
});
const program = service.getProgram();

// TypeScript counts UTF-16 units, and a column counts characters.
function placeOf(fileName, offset) {
  const file = program.getSourceFile(fileName);
  const { line, character } = file.getLineAndCharacterOfPosition(offset);
  const column = [...file.text.slice(offset - character, offset)].length + 1;
  return [relative(".", fileName).replaceAll(sep, "/"), line + 1, column];
}

function declaredNames(fileName) {
  return program
    .getSourceFile(fileName)
    .statements.flatMap((statement) => (ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement]))
    .filter((declaration) => !ts.isModuleDeclaration(declaration))
    .map((declaration) => declaration.name)
    .filter((name) => name && ts.isIdentifier(name));
}

function renamePlaces({ path, name, at }) {
  if (at) return keyPlaces(resolve(path), name, at);
  const declared = declaredNames(resolve(path)).find((identifier) => identifier.text === name);
  // Without prefix and suffix text, a rename is carried through re-exports, as migrate's is.
  const preferences = { providePrefixAndSuffixTextForRename: false };
  const found = service.findRenameLocations(resolve(path), declared.getStart(), false, false, preferences);
  return found ? found.map((location) => placeOf(location.fileName, location.textSpan.start)) : null;
}

// A key of an options object, at a line and a column. In `{ key }` the service would rename only the variable.
function keyPlaces(fileName, name, [line, column]) {
  const file = program.getSourceFile(fileName);
  const token = ts.getTokenAtPosition(file, file.getPositionOfLineAndCharacter(line - 1, column - 1));
  const owner = ts.isBindingElement(token.parent) ? program.getTypeChecker().getTypeAtLocation(token.parent.parent) : null;
  const key = owner?.getProperty(name)?.declarations?.[0]?.name ?? token;
  const preferences = { providePrefixAndSuffixTextForRename: true };
  const found = service.findRenameLocations(key.getSourceFile().fileName, key.getStart(), false, false, preferences);
  return found ? found.map((location) => placeOf(location.fileName, location.textSpan.start)) : null;
}

function listNames(fileName) {
  return declaredNames(fileName).map((name) => [placeOf(fileName, 0)[0], name.text]);
}

program.getTypeChecker(); // links each node to its parent, which getStart needs
const listing = process.argv.includes("--list");
console.log(JSON.stringify(listing ? files.flatMap(listNames) : JSON.parse(fs.readFileSync(0, "utf8")).map(renamePlaces)));
