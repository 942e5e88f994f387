// Drawing a transcript. Text from a run only ever becomes text nodes, never markup.
"use strict";

const LONG_NOTES = 800;
const byId = (id) => document.getElementById(id);
const words = (name) => name.replaceAll("_", " ");
const heading = (name) => name.charAt(0).toUpperCase() + words(name.slice(1));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function scrollable(element) {
  return Object.assign(element, { tabIndex: 0 });
}

function drawCall([, purpose, attempt, agent, exchange], text) {
  const title = `Exact prompt and reply: ${words(purpose)}${attempt ? `, attempt ${attempt + 1}` : ""} (${agent})`;
  const details = make("details", "", make("summary", "", title));
  const part = ([role, lines]) => [make("h4", "", role), scrollable(make("pre", "", text(lines)))];
  details.addEventListener("toggle", () => details.append(make("div", "", exchange.flatMap(part))), { once: true });
  return details;
}

function marked(text, phrase) {
  if (!phrase) return [text];
  const pattern = new RegExp(`(${phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  return text.split(pattern).map((piece, place) => (place % 2 ? make("mark", "", piece) : piece));
}

// Long notes start folded, unless they hold what was searched for.
function drawNotes(passages) {
  const notes = make("div", "notes", passages);
  if (notes.textContent.length < LONG_NOTES || notes.querySelector("mark")) return make("div", "private", notes);
  const button = Object.assign(make("button", "unfold"), { type: "button" });
  const toggle = () => {
    const folded = notes.classList.toggle("folded");
    Object.assign(button, { textContent: folded ? "Show all" : "Show less", ariaExpanded: String(!folded) });
  };
  button.addEventListener("click", toggle);
  toggle();
  return make("div", "private", notes, button);
}

function drawTurn([turn, speaker, said, notes, headline, marks, flags], calls, text, phrase) {
  const passage = (name, lines) => [name && make("h4", "", name), make("p", "text", marked(text(lines), phrase))];
  const secrets = notes.flatMap(([name, lines]) => passage(`${words(name)} (private)`, lines));
  const mark = ([label, good]) => make("span", `tag ${good ? "for" : "against"}`, `${good ? "✓" : "✗"} ${label}`);
  return make(
    "div",
    "turn",
    make(
      "div",
      "line",
      turn !== null && make("span", "place", `${turn}`),
      make("b", "speaker", speaker),
      flags.map((flag) => make("span", "tag", words(flag))),
    ),
    make(
      "div",
      "words",
      said.length && make("div", "public", passage(notes.length && "Public", said)),
      notes.length && drawNotes(secrets),
    ),
    (headline || marks.length) && make("div", "line result", headline && make("b", "", headline), marks.map(mark)),
    calls.map((call) => drawCall(call, text)),
  );
}

function drawTranscript(trial, chunk, phrase) {
  const { facts, entries, calls } = chunk.trials[trial.number];
  const text = (lines) => lines.map((line) => chunk.lines[line]).join("\n");
  const waiting = Map.groupBy(calls, ([turn]) => turn);
  const turns = entries.map((entry) => {
    const own = waiting.get(entry[0]) ?? [];
    waiting.delete(entry[0]);
    return drawTurn(entry, own, text, phrase);
  });
  const others = [...waiting.values()].flat();
  return [
    make("div", "line", make("h3", "", `Trial ${trial.id}`), make("span", "tag", trial.outcome)),
    make("p", "cell", trial.label),
    make("dl", "about", facts.flatMap(([name, fact]) => [make("dt", "", name), make("dd", "", fact)])),
    ...turns,
    ...(others.length ? [drawTurn([null, "Other calls", [], [], "", [], []], others, text)] : []),
  ];
}
