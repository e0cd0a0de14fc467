// Joining, leaving, and which part of the page is on show.

import { Controls } from "./controls.js";
import { Link } from "./link.js";
import { Screen } from "./screen.js";

const element = (id) => document.getElementById(id);
const form = element("join");
const screen = new Screen(element("screen"));
let who = null; // { name, classCode, code, away }
let joined = false; // at least once, since the form was last shown
let size = [];

// This tab's student is in sessionStorage, so a reload goes straight back in. The browser's last
// student is in localStorage, and a new tab only offers to go on as them.
const STORED = `tdtui ${location.pathname}`;

function recall(storage) {
  try {
    return JSON.parse(window[storage].getItem(STORED));
  } catch {
    return null; // storage is switched off
  }
}

function store(storage, student) {
  try {
    if (student) window[storage].setItem(STORED, JSON.stringify(student));
    else window[storage].removeItem(STORED);
  } catch {
    // They can still come back with their personal code.
  }
}

function show(part) {
  for (const id of ["join", "class", "ended"]) element(id).hidden = id !== part;
}

function showBanner(text) {
  element("banner").hidden = !text;
  element("banner").firstElementChild.textContent = text;
  element("class").classList.toggle("offline", Boolean(text));
}

/** The class code that the QR code puts after the # sign. */
function linkedCode() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}

const fitsLink = (student) => student && (!linkedCode() || linkedCode() === student.classCode);

function showForm(problem = "") {
  link.close();
  joined = false;
  show("join");
  const last = recall("localStorage");
  Object.assign(element("continue"), {
    hidden: !fitsLink(last),
    textContent: `Continue as ${last?.name}`,
    onclick: () => join(last),
  });
  element("problem").textContent = problem;
  element("submit").disabled = false;
  form.elements.name.value ||= who?.name ?? "";
  form.elements.code.value ||= linkedCode();
  if (form.elements.name.value) form.elements.code.select();
  (form.elements.name.value ? form.elements.code : form.elements.name).focus();
}

function join(student) {
  who = { ...student, away: false };
  element("submit").disabled = true;
  element("problem").textContent = "";
  link.open(who);
}

function resume(student) {
  joined = true;
  show("class");
  showBanner("Connecting…");
  join(student);
}

function download({ name, content }) {
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function farewell({ reason, text, code, file }) {
  link.close();
  if (reason === "full" && !who.code) return showForm(text);
  who.away = true;
  store("sessionStorage", who);
  if (reason === "left" || reason === "ended") store("localStorage", null);
  show("ended");
  element("ended").firstElementChild.textContent = text;
  element("parked").textContent =
    code && `Your copy is parked until the class ends. On another device, join with ${code} to get it.`;
  Object.assign(element("download"), { hidden: !file, onclick: () => download(file) });
  element("again").classList.toggle("quiet", Boolean(file));
  element(file ? "download" : "again").focus();
}

const link = new Link({
  size() {
    show("class");
    return (size = screen.fit());
  },
  output: (bytes) => screen.write(bytes),
  message(kind, content) {
    if (kind === "joined") {
      Object.assign(who, content);
      joined = true;
      store("sessionStorage", who);
      store("localStorage", who);
      history.replaceState(null, "", location.pathname + location.search);
      showBanner("");
      resize();
    } else if (kind === "controls") controls.show(content, who.name);
    else if (kind === "file") download(content);
    else if (kind === "farewell") farewell(content);
  },
  lost() {
    if (joined) showBanner("Connection lost. Reconnecting…");
    else showForm("The class cannot be reached. Check your connection and try again.");
  },
  refused() {
    if (who.code) for (const storage of ["sessionStorage", "localStorage"]) store(storage, null);
    showForm(who.code ? "That class is over. Give the new code." : "That is not the class code.");
  },
});
const controls = new Controls(link, screen);

function resize() {
  if (element("class").hidden) return;
  const wanted = screen.fit();
  if (String(wanted) !== String(size) && link.send("resize", ...wanted)) size = wanted;
}

new ResizeObserver(resize).observe(element("screen"));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  join({ name: form.elements.name.value, classCode: form.elements.code.value });
});
element("retry").addEventListener("click", () => link.retry());
element("again").addEventListener("click", () => resume(who));
element("other").addEventListener("click", () => {
  who = null;
  store("sessionStorage", null);
  form.reset();
  showForm();
});
addEventListener("hashchange", () => location.reload());

const student = recall("sessionStorage");
if (!fitsLink(student)) showForm();
else if (!student.away) resume(student);
else {
  who = student;
  farewell({ text: "You are not in the class.", code: "" });
}
