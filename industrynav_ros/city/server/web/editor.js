// The Python editor. Its program runs in a worker, which gets the keys of this visitor's agents and no token.

import { beginSession, endSession, json, keys } from "./server.js";

const LONGEST_OUTPUT = 30_000;

export class Editor {
  #worker = null;
  #session = null;
  #printed = "";
  #repaint = 0;

  constructor(code, output, runButton, stopButton) {
    Object.assign(this, { code, output, runButton, stopButton });
    code.onkeydown = (event) => this.#onKey(event);
    runButton.onclick = () => this.#run().catch((error) => this.#finish(`${error.message}\n`));
    stopButton.onclick = () => this.#stop();
  }

  #onKey(event) {
    const { code } = this;
    if (event.key === "Escape") return code.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return this.runButton.click();
    const line = code.value.slice(0, code.selectionStart).split("\n").at(-1);
    const indented = `\n${line.match(/^ */)[0]}${/:\s*$/.test(line) ? "    " : ""}`;
    const typed = { Tab: "    ", Enter: indented }[event.key];
    if (!typed || event.shiftKey) return;
    event.preventDefault();
    document.execCommand("insertText", false, typed); // The only way that keeps Undo working.
  }

  async #run() {
    this.output.textContent = this.#printed = "";
    this.runButton.disabled = true;
    const setup = await json("console/editor");
    if (!setup.pyodide) throw new Error("The server has no Pyodide yet. On it, run once:\nindustrynav serve --install-pyodide");
    const taken = [...keys];
    this.#session = await beginSession([...keys.values()]);
    this.stopButton.disabled = false;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ ...setup, code: this.code.value, keys: taken, session: this.#session });
  }

  #start() {
    const worker = new Worker("console/worker.js", { type: "module" });
    worker.onmessage = ({ data }) => (data.done ? this.#finish(data.text) : this.#print(data.text));
    worker.onerror = (event) => this.#stop(`Python has failed. ${event.message ?? ""}\n`);
    return worker;
  }

  #stop(text = "Stopped.\n") {
    this.#worker?.terminate();
    this.#worker = null;
    this.#finish(text);
  }

  // However a program ends, it ends here.
  async #finish(text) {
    const session = this.#session;
    this.#session = null;
    this.stopButton.disabled = true;
    this.#print(text);
    if (session) await endSession(session);
    this.runButton.disabled = false;
  }

  #print(text) {
    this.#printed = (this.#printed + text).slice(-LONGEST_OUTPUT);
    cancelAnimationFrame(this.#repaint);
    this.#repaint = requestAnimationFrame(() => {
      this.output.textContent = this.#printed;
      this.output.scrollTop = this.output.scrollHeight;
    });
  }
}
