"use strict";
const byId = (id) => document.getElementById(id);
const sections = [...document.querySelectorAll(".section")];
const links = [...document.querySelectorAll("nav a")];
const changes = [...document.querySelectorAll("article")].map((element) => {
  const section = element.closest(".section");
  // A change that is shown once for several applications is found by its lines in each of them.
  const lines = element.dataset.same ? byId(element.dataset.same).querySelectorAll("pre") : [];
  const parts = [section.querySelector(".label"), element, ...lines];
  return { element, section, actions: element.dataset.actions.split(","), text: parts.map((part) => part.textContent).join(" ").toLowerCase() };
});

function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const action = byId("action").value;
  const filtering = words.length > 0 || action !== "";
  const shown = new Set();
  for (const change of changes) {
    change.element.hidden = !words.every((word) => change.text.includes(word)) || (action !== "" && !change.actions.includes(action));
    if (!change.element.hidden) shown.add(change.section);
  }
  for (const section of sections) {
    section.hidden = !shown.has(section);
    if (filtering) section.open = true;
  }
  // From the bottom up, so that an application stays for the sake of those below it.
  let needed = -1;
  for (const link of [...links].reverse()) {
    const depth = Number(link.dataset.depth);
    link.hidden = filtering && depth >= needed && !shown.has(byId(link.hash.slice(1)));
    if (!link.hidden) needed = depth;
  }
  const count = [...shown].filter((section) => section.querySelector("summary .label")).length;
  byId("matches").textContent = !filtering ? "" : count === 1 ? "1 application matches." : `${count} applications match.`;
}

for (const action of [...new Set(changes.flatMap((change) => change.actions))].sort()) {
  byId("action").add(new Option(action, action));
}
byId("controls").hidden = false;
byId("controls").addEventListener("input", filter);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
const showsAnyOpen = () => sections.some((section) => section.open && !section.hidden);
byId("fold").addEventListener("click", () => {
  const open = !showsAnyOpen();
  for (const section of sections) section.open = open;
});
// Sections are also opened by hand, by a link and by the filter.
new MutationObserver(() => {
  byId("fold").textContent = showsAnyOpen() ? "Collapse all" : "Expand all";
}).observe(document.querySelector("main"), { subtree: true, attributeFilter: ["open", "hidden"] });
byId("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
});
document.addEventListener("click", (event) => {
  const target = byId(event.target.closest("a")?.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    byId("controls").reset();
    filter();
  }
  target.closest(".section").open = true;
});
