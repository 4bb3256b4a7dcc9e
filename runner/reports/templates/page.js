"use strict";
const boxes = [...document.querySelectorAll("nav input[type=checkbox]")];
const pathBox = document.getElementById("path");
const files = [...document.querySelectorAll(".file")].map((element) => ({
  element,
  path: element.dataset.path,
  excerpts: [...element.querySelectorAll("section")].map((section) => ({
    section,
    statuses: [...section.querySelectorAll("[data-statuses]")].flatMap((row) => row.dataset.statuses.split(" ")),
  })),
}));

// A leading slash ties the text to the start of the path.
function fits(path, wanted) {
  return wanted.startsWith("/") ? `/${path}`.startsWith(wanted) : path.toLowerCase().includes(wanted.toLowerCase());
}

function filter() {
  const off = boxes.filter((box) => !box.checked).map((box) => box.value);
  let shown = 0;
  for (const { element, path, excerpts } of files) {
    let hasSite = false;
    for (const { section, statuses } of fits(path, pathBox.value.trim()) ? excerpts : []) {
      const isWanted = statuses.some((status) => !off.includes(status));
      section.toggleAttribute("hidden", !isWanted);
      hasSite ||= isWanted;
    }
    element.toggleAttribute("hidden", !hasSite);
    shown += hasSite;
  }
  document.body.dataset.off = off.join(" ");
  document.getElementById("nothing").hidden = shown > 0;
  document.getElementById("shown").value = `${shown} of ${files.length} ${files.length === 1 ? "file" : "files"}`;
}

document.querySelector("nav").addEventListener("input", filter);
for (const button of document.querySelectorAll(".folder")) {
  button.addEventListener("click", () => {
    pathBox.value = button.dataset.folder === "/" ? "" : `/${button.dataset.folder}`;
    for (const box of boxes) box.checked = box.value === "remaining";
    filter();
  });
}
filter();
