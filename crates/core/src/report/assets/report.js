// Navigation only. The markup that this script moves around was written, and escaped, by obs.
"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const overview = $("#overview");
const isOnOverview = () => overview && !overview.hidden;

/** A test for elements whose text holds all the words of a search box. */
function matcher(input, textOf) {
  const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
  return (element) => words.every((word) => (element.searchText ??= textOf(element).toLowerCase()).includes(word));
}

// The steps of one prompt

let current = null;
const steps = (selector = "") => $$(`.step${selector}`);
const number = (step) => Number(step.id.split("/")[1]);

/** A step's fold, which stays text until it is first needed. */
function fold(step) {
  const source = $(":scope > noscript", step);
  if (source) {
    source.outerHTML = source.textContent;
    for (const mention of $$(".mention", step)) {
      const other = document.getElementById($("a", mention).getAttribute("href")?.slice(1));
      if (!other) continue;
      // A call's output is its last payload; a prompt, a brief or a notice is the first.
      const payloads = $$("pre", fold(other));
      const [isReceived, isCall] = [mention.closest(".received"), other.matches(".is-tool")];
      const copy = (elements) => elements.map((element) => element.cloneNode(true));
      mention.after(...copy(!isCall ? payloads.slice(0, 1) : isReceived ? payloads.slice(-1) : payloads.slice(0, -1)));
      if (isReceived && isCall) mention.append(...copy($$(".what span, .what small", other)));
      mention.classList.toggle("trouble", other.matches(".trouble"));
    }
  }
  return $(".fold", step);
}

function select(step) {
  current?.classList.remove("current");
  current = step;
  step.classList.add("current");
  history.replaceState(null, "", `${location.href.split("#")[0]}#${step.id}`);
}

function go(step, block = "nearest") {
  if (!step) return;
  if (current) current.open = false;
  if (step.hidden) showAllSteps();
  select(step);
  fold(step);
  step.open = true;
  $("summary", step).focus({ preventScroll: true });
  step.scrollIntoView({ block: step.offsetHeight > innerHeight * 0.7 ? "start" : block });
}

/** The next of these steps after the current one, starting over at the end. */
const following = (candidates) => candidates.find((step) => current && number(step) > number(current)) ?? candidates[0];

function move(by) {
  const shown = steps().filter((step) => !step.hidden || step === current);
  go(shown[current ? shown.indexOf(current) + by : 0]);
}

const ENTITIES = { lt: "<", gt: ">", quot: '"', amp: "&" };

function stepText(step) {
  const source = $(":scope > noscript", step);
  const text = source?.textContent.replace(/<[^>]*>/g, " ").replace(/&(lt|gt|quot|amp);/g, (_, name) => ENTITIES[name]);
  const own = () => $$("figure, .why, .facts", step).map((part) => part.textContent);
  return `${$("summary", step).textContent} ${text ?? own()}`;
}

function filterSteps() {
  const [search, onlyMarked] = $$(".steps .tools input");
  const matches = matcher(search, stepText);
  const isFiltered = search.value.trim() !== "" || onlyMarked.checked;
  let hiddenUpTo = 0;
  for (const step of steps()) {
    step.hidden = isFiltered
      ? (onlyMarked.checked && !step.matches(".marked, .trouble")) || !matches(step)
      : number(step) <= hiddenUpTo;
    if (step.matches(".shut")) hiddenUpTo = Math.max(hiddenUpTo, step.dataset.last);
  }
  for (const block of $$(".block")) block.style.setProperty("--steps", $$(".step:not([hidden])", block).length);
  $(".steps output").value = isFiltered ? `${steps(":not([hidden])").length} of ${steps().length}` : "";
}

function showAllSteps() {
  const [search, onlyMarked] = $$(".steps .tools input");
  search.value = "";
  onlyMarked.checked = false;
  steps(".shut").forEach((agent) => markShut(agent, false));
  filterSteps();
}

function markShut(agent, isShut) {
  agent.classList.toggle("shut", isShut);
  $(".branch", fold(agent)).ariaExpanded = !isShut;
}

/** Hides or shows the steps of the subagent that `step` is, or is part of. */
function shut(step, isShut) {
  const holds = (agent) => step && number(agent) <= number(step) && number(step) <= agent.dataset.last;
  const agent = steps(".is-agent").findLast(holds);
  if (!agent) return;
  markShut(agent, isShut);
  filterSteps();
  if (isShut) go(agent);
}

function toggleSubagents() {
  const isShut = steps(".shut").length === 0;
  steps(".is-agent").forEach((agent) => markShut(agent, isShut));
  filterSteps();
}

// The list of prompts

const rows = $$("#list tbody tr");
const pageOfRows = Number($("#more")?.dataset.rows);
let rowsShown = pageOfRows;

function filterRows(count = pageOfRows) {
  const matches = matcher($("#list input"), (row) => row.textContent);
  const [flag, project] = [$("#flag").value, $("#project").value];
  let found = 0;
  for (const row of rows) {
    const fits =
      (!flag || row.dataset.flags.split(" ").includes(flag)) &&
      (!project || row.dataset.project === project) &&
      matches(row);
    row.hidden = !fits || ++found > count;
  }
  rowsShown = count;
  $("#list output").value = `${found} of ${rows.length}`;
  $("#more").hidden = found <= count;
}

/** Unknown values come last in either direction. */
function sortRows(heading) {
  const column = heading.cellIndex;
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : column === 0;
  $$("#list th").forEach((other) => (other.ariaSort = null));
  heading.ariaSort = isAscending ? "ascending" : "descending";
  const key = (row) => (column === 0 ? row.cells[0].textContent : row.cells[column].dataset.sort);
  const compare = column === 0 ? new Intl.Collator().compare : (a, b) => a - b;
  const unknown = (row) => key(row) === undefined;
  rows.sort((a, b) => (unknown(a) || unknown(b) ? unknown(a) - unknown(b) : compare(key(a), key(b)) * (isAscending ? 1 : -1)));
  $("#list tbody").replaceChildren(...rows);
  filterRows();
}

function moveInList(by) {
  const links = $$("#list tr:not([hidden]) a[href]");
  links[Math.max(0, links.indexOf(document.activeElement) + by)]?.focus();
}

// Links: `#prompt` and `#prompt/step`

let openKey = null;
let leftOverview = { top: 0, focus: null };

function route() {
  const target = location.hash.slice(1);
  const key = target.split("/")[0];
  const source = $$("script[data-page]").find((page) => page.dataset.page === key);
  if (overview && (source ? key : null) !== openKey) {
    if (!openKey) leftOverview = { top: scrollY, focus: document.activeElement };
    openKey = source ? key : null;
    current = null;
    $("#page").innerHTML = source?.textContent ?? "";
    overview.hidden = Boolean(source);
    $("#up").hidden = !source;
    (source ? $("#page h1") : leftOverview.focus)?.focus({ preventScroll: true });
    scrollTo(0, source ? 0 : leftOverview.top);
  }
  const step = document.getElementById(target);
  if (step?.matches(".step")) go(step, "center");
}

/** In a notebook's frame a plain link would lead to the notebook's own address. */
function follow(href) {
  history.pushState(null, "", location.href.split("#")[0] + href);
  route();
}

const evidence = () => steps(".evidence");
const KEYS = {
  j: () => (isOnOverview() ? moveInList(1) : move(1)),
  k: () => (isOnOverview() ? moveInList(-1) : move(-1)),
  d: () => go(steps(".first")[0], "center"),
  e: () => (evidence().length ? go(following(evidence()), "center") : $(".chain .evidence a[href]")?.click()),
  m: () => go(following(steps(":is(.marked, .trouble)")), "center"),
  h: () => shut(current, true),
  l: () => shut(current, false),
  s: () => steps().length && toggleSubagents(),
  u: () => openKey && follow("#"),
  "/": () => $(isOnOverview() ? "#list input" : ".steps input")?.focus(),
  "?": () => $("#keys").showModal(),
};

const CLICKS = {
  "a[href^='#']": (link) => follow(link.getAttribute("href")),
  "[data-key]": (button) => KEYS[button.dataset.key](),
  ".step > summary": ({ parentElement: step }) => {
    select(step);
    fold(step);
    step.open = !step.open;
  },
  ".branch": (button) => shut(button.closest(".step"), button.ariaExpanded === "true"),
  "#list th button": (button) => sortRows(button.parentElement),
  "[data-flag]": (button) => {
    [$("#flag").value, $("#project").value, $("#list input").value] = [button.dataset.flag, "", ""];
    filterRows();
    $("#flag").focus({ preventScroll: true });
    $("#list").scrollIntoView();
  },
  "#more": () => filterRows(rowsShown * 4),
  "#show-keys": KEYS["?"],
  "#keys button": () => $("#keys").close(),
  "#theme": () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  },
};

addEventListener("click", (event) => {
  const selector = Object.keys(CLICKS).find((selector) => event.target.closest(selector));
  if (!selector || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  CLICKS[selector](event.target.closest(selector));
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("#keys").open) return;
  const isTyping = event.target.matches("input[type=search], select");
  const toFirstMatch = () => (isOnOverview() ? moveInList(1) : go(steps(":not([hidden])")[0]));
  const inSearch = { Enter: toFirstMatch, Escape: () => event.target.blur() };
  const onStep = event.target.matches(".step > summary") ? { ArrowDown: KEYS.j, ArrowUp: KEYS.k } : {};
  const action = isTyping ? event.target.matches("input") && inSearch[event.key] : (KEYS[event.key] ?? onStep[event.key]);
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("input", () => (isOnOverview() ? filterRows() : filterSteps()));
// The browser's own search unfolds steps too, and `toggle` does not bubble.
addEventListener("toggle", ({ target }) => target.matches(".step") && fold(target), true);
addEventListener("popstate", route);
history.scrollRestoration = "manual";
route();
