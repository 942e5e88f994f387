// Choosing a transcript: filters, the list of trials, keys and links.
"use strict";

const PAGE_SIZE = 100;
const MOST_LEVELS_LISTED = 300;

function showFault(error) {
  const advice = "Keep the report's folder whole when you move it, or run harborco report again.";
  byId("reader").hidden = false;
  byId("transcript").replaceChildren(make("p", "warning", `Cannot load the transcripts: ${error.message}. ${advice}`));
}

class Viewer {
  constructor(index) {
    this.trials = index.trials.map(([id, cell, repeat, outcome, chunk], number) => {
      const label = index.factors.length ? index.labels[cell] : "";
      return { number, id, repeat, outcome, chunk, label, levels: index.cells[cell] };
    });
    this.filters = [
      ...index.factors.map((name, place) => this.addFilter(heading(name), (trial) => trial.levels[place])),
      this.addFilter("Outcome", (trial) => trial.outcome),
      this.addSearch("Trial id", (trial) => trial.id),
      () => (trial) => !this.phrase || this.found.has(trial.number),
    ];
    this.text = this.addControl("Text", Object.assign(make("input"), { type: "search", placeholder: "Type, then Enter" }));
    this.listen();
    this.filter();
    this.followLink();
  }

  addFilter(name, valueOf) {
    const levels = [...new Set(this.trials.map(valueOf))];
    if (levels.length > MOST_LEVELS_LISTED) return this.addSearch(name, valueOf);
    const select = this.addControl(name, make("select", "", new Option("Any"), levels.map((level) => new Option(level))));
    return () => {
      const wanted = levels[select.selectedIndex - 1];
      return (trial) => wanted === undefined || valueOf(trial) === wanted;
    };
  }

  addSearch(name, valueOf) {
    const input = this.addControl(name, Object.assign(make("input"), { type: "search" }));
    return () => {
      const wanted = input.value.trim().toLowerCase();
      return (trial) => !wanted || valueOf(trial).toLowerCase().startsWith(wanted);
    };
  }

  addControl(name, control) {
    control.ariaLabel = name;
    byId("filters").append(make("label", "", make("span", "", name), control));
    return control;
  }

  listen() {
    const list = byId("trials");
    byId("filters").addEventListener("input", ({ target }) => {
      if (target !== this.text) this.filter();
      else if (!target.value) this.searchText("");
    });
    this.text.addEventListener("change", () => this.searchText(this.text.value.trim()).catch(showFault));
    byId("last").addEventListener("click", () => [...document.querySelectorAll(".turn")].at(-1)?.scrollIntoView());
    byId("previous").addEventListener("click", () => this.choose(this.place - 1));
    byId("next").addEventListener("click", () => this.choose(this.place + 1));
    byId("private").addEventListener("change", ({ target }) => {
      byId("transcript").classList.toggle("public-only", !target.checked);
    });
    list.addEventListener("keydown", (event) => {
      const places = { ArrowDown: this.place + 1, ArrowUp: this.place - 1, Home: 0, End: this.matches.length - 1 };
      if (!(event.key in places)) return;
      event.preventDefault();
      this.choose(places[event.key]);
      this.button(this.place).focus({ preventScroll: true });
    });
    list.addEventListener("scroll", () => this.extendList());
    addEventListener("hashchange", () => this.followLink());
  }

  async searchText(phrase) {
    const found = (this.searching = new Set());
    const chunks = phrase ? [...new Set(this.trials.map((trial) => trial.chunk))] : [];
    for await (const share of search(phrase, chunks, found)) {
      if (this.searching !== found) return; // a newer search has begun
      byId("matches").textContent = `Searching: ${found.size} found in ${Math.floor(100 * share)}%`;
    }
    Object.assign(this, { phrase, found });
    this.filter();
  }

  filter() {
    const tests = this.filters.map((filter) => filter());
    const current = this.matches?.[this.place];
    this.matches = this.trials.filter((trial) => tests.every((test) => test(trial)));
    const [some, all] = [this.matches.length, this.trials.length].map((number) => number.toLocaleString("en"));
    byId("matches").textContent = `${some} of ${all} trials`;
    byId("reader").hidden = !this.matches.length;
    byId("trials").replaceChildren();
    this.select(Math.max(0, this.matches.indexOf(current)));
  }

  // The list holds only the rows near those in view, from `this.first` on.
  button(place) {
    return byId("trials").children[place - this.first];
  }

  rows(start, end) {
    return this.matches.slice(start, end).map((trial, offset) => {
      const about = [trial.label, `repeat ${trial.repeat}`].filter(Boolean).join(" · ");
      const parts = [make("code", "", trial.id.slice(0, 10)), make("span", "tag", trial.outcome), make("span", "cell", about)];
      const button = Object.assign(make("button", "", parts), { type: "button", tabIndex: -1 });
      button.addEventListener("click", () => this.choose(start + offset));
      return button;
    });
  }

  extendList() {
    const list = byId("trials");
    const end = this.first + list.children.length;
    if (list.scrollHeight - list.scrollTop < 3 * list.clientHeight) list.append(...this.rows(end, end + PAGE_SIZE));
    if (list.scrollTop < list.clientHeight && this.first > 0) {
      const [start, below] = [Math.max(0, this.first - PAGE_SIZE), list.scrollHeight - list.scrollTop];
      list.prepend(...this.rows(start, this.first));
      this.first = start;
      list.scrollTop = list.scrollHeight - below;
    }
  }

  highlight(place) {
    const list = byId("trials");
    if (!this.button(place)) {
      this.first = Math.max(0, place - PAGE_SIZE);
      list.replaceChildren(...this.rows(this.first, place + PAGE_SIZE));
    }
    Object.assign(list.querySelector("[aria-current=true]") ?? {}, { ariaCurrent: "false", tabIndex: -1 });
    const { offsetTop, offsetHeight } = Object.assign(this.button(place), { ariaCurrent: "true", tabIndex: 0 });
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
    byId("previous").disabled = place === 0;
    byId("next").disabled = place === this.matches.length - 1;
  }

  async select(place) {
    const trial = this.matches[place];
    if (!trial) return;
    this.place = place;
    this.highlight(place);
    try {
      const chunk = await load(String(trial.chunk));
      if (this.matches[this.place] !== trial) return;
      byId("transcript").replaceChildren(...drawTranscript(trial, chunk, this.phrase));
    } catch (error) {
      showFault(error);
    }
  }

  // The address names the trial, so that it can be sent to someone. Several runs can share an id.
  async choose(place) {
    const trial = this.matches[place];
    if (!trial) return;
    const twins = this.trials.filter((other) => other.id === trial.id);
    history.replaceState(null, "", `#trial-${trial.id}${twins[0] === trial ? "" : `~${twins.indexOf(trial)}`}`);
    await this.select(place);
    if (byId("reader").getBoundingClientRect().top < 0) byId("reader").scrollIntoView();
  }

  async followLink() {
    const [, id, twin = 0] = location.hash.match(/^#trial-([^~]+)(?:~(\d+))?$/) ?? [];
    const trial = id && this.trials.filter((each) => each.id.startsWith(id))[twin];
    if (!trial) return;
    for (const select of byId("filters").querySelectorAll("select")) select.selectedIndex = 0;
    for (const input of byId("filters").querySelectorAll("input")) input.value = "";
    await this.searchText("");
    await this.select(trial.number);
    byId("transcripts").scrollIntoView();
  }
}

load("index").then((index) => new Viewer(index), showFault);
