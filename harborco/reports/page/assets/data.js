// Loading and searching the viewer's data.
"use strict";

const CHUNKS_KEPT = 8;

// Data files are scripts that call `receive`, since a page opened from disk may not fetch.
const loaded = new Map();
const arrivals = new Map();

function receive(name, packed) {
  arrivals.get(name)?.(packed);
}

async function fetchData(name) {
  const script = Object.assign(make("script"), { src: `viewer/${name}.js` });
  const packed = await new Promise((resolve, reject) => {
    arrivals.set(name, resolve);
    script.onload = script.onerror = () => reject(new Error(`viewer/${name}.js is missing or damaged`));
    document.head.append(script);
  }).finally(() => script.remove());
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function load(name) {
  if (!loaded.has(name)) loaded.set(name, fetchData(name));
  if (loaded.size > CHUNKS_KEPT) loaded.delete(loaded.keys().next().value);
  return loaded.get(name);
}

// Adds to `found` the trials whose speech or notes hold the phrase, and yields the share that has been searched.
async function* search(phrase, chunks, found) {
  const wanted = phrase.toLowerCase();
  for (const [done, name] of chunks.entries()) {
    const { lines, trials } = await load(String(name));
    const holds = (text) => text.some((line) => lines[line].toLowerCase().includes(wanted));
    for (const [number, { entries }] of Object.entries(trials)) {
      if (entries.some(([, , said, notes]) => holds(said) || notes.some(([, note]) => holds(note)))) found.add(+number);
    }
    yield (done + 1) / chunks.length;
  }
}
