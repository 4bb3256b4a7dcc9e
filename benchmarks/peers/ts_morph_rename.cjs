// usage: node ts_morph_rename.cjs FILE Class.method NEW
// Renames a method in memory and prints the lines that changed: a dry run.
const { Project, ts } = require("ts-morph");

const [path, oldName, newName] = process.argv.slice(2);
const project = new Project({
  compilerOptions: { target: ts.ScriptTarget.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler },
});
project.addSourceFilesAtPaths("src/**/*.ts");
const [owner, method] = oldName.split(".");
project.getSourceFileOrThrow(path).getClassOrThrow(owner).getMethodOrThrow(method).rename(newName);

for (const file of project.getSourceFiles().filter((file) => !file.isSaved())) {
  const lines = file.getFullText().split("\n");
  console.log([file.getFilePath(), ...lines.filter((line) => line.includes(newName))].join("\n+"));
}
