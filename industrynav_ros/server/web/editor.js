// The Python editor. Its program runs in a worker, which gets the keys of this visitor's agents and no token.

import { command, json, keys } from "./server.js";

const LONGEST_OUTPUT = 30_000;
const EXAMPLE = `import math

me = agent()  # The one that you took last. By name: agent("3")
if me.kind == "drone":
    for side in range(4):
        state = me.fly_by(forward=3, turn=math.pi / 2)
        print("At {:.1f} {:.1f} {:.1f}".format(*state.position), "blocked" * state.blocked)
else:
    state = me.drive(steering=0.3, throttle=0.5, seconds=2)
    print(f"Wheels at {math.degrees(state.wheel_angle):.1f} degrees")
print(f"Ahead: {me.view(width=65, height=65).depth[32, 32]:.1f} m")
`;

export class Editor {
  #worker = null;
  #printed = "";
  #repaint = 0;

  constructor(code, output, runButton, stopButton) {
    Object.assign(this, { code, output, runButton, stopButton });
    code.value = localStorage.getItem("program") ?? EXAMPLE;
    code.oninput = () => localStorage.setItem("program", code.value);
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
    this.stopButton.disabled = false;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ ...setup, code: this.code.value, keys: [...keys] });
  }

  #start() {
    const worker = new Worker("console/worker.js", { type: "module" });
    worker.onmessage = ({ data }) => (data.done ? this.#finish(data.text) : this.#print(data.text));
    worker.onerror = (event) => this.#stop(`Python could not start. ${event.message ?? ""}\n`);
    return worker;
  }

  #stop(text = "Stopped.\n") {
    this.#worker?.terminate();
    this.#worker = null;
    for (const id of keys.keys()) command(id, "stop").catch((error) => this.#print(`${error.message}\n`));
    this.#finish(text);
  }

  #finish(text) {
    this.#print(text);
    this.runButton.disabled = false;
    this.stopButton.disabled = true;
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
