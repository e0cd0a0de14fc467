// textual.js opens its terminal on load. It needs an absolute address, which only the browser
// knows when the class is behind a proxy.
const terminal = document.getElementById("terminal");
const address = new URL(`terminal/${terminal.dataset.ticket}`, location.href);
terminal.dataset.sessionWebsocketUrl = address.href.replace(/^http/, "ws");
addEventListener("load", () => terminal.querySelector("textarea").focus());
