// The keyboard and the buttons. Commands run out by themselves, so a lost connection stops the vehicle.

import { command, keys } from "./server.js";

const REPEAT_MS = 120;
const SHORTEST_PRESS_MS = 250;
const SECONDS = 0.8;
const LOOK_STEP = 0.09;

const CAMERA = [["KeyJ", "Look left"], ["KeyL", "Look right"], ["KeyI", "Look up"], ["KeyK", "Look down"], ["KeyC", "Look ahead"]];
const BUTTONS = {
  drone: [
    ["KeyW", "Forward"], ["KeyS", "Back"], ["KeyA", "Left"], ["KeyD", "Right"], ["KeyQ", "Turn left"],
    ["KeyE", "Turn right"], ["KeyR", "Up"], ["KeyF", "Down"], ["KeyT", "Take off"], ["KeyG", "Land"], ...CAMERA,
  ],
  car: [["KeyW", "Forward"], ["KeyS", "Reverse"], ["KeyA", "Steer left"], ["KeyD", "Steer right"], ["KeyB", "Brake"], ...CAMERA],
};
const ARROWS = {
  drone: { ArrowUp: "KeyW", ArrowDown: "KeyS", ArrowLeft: "KeyQ", ArrowRight: "KeyE" },
  car: { ArrowUp: "KeyW", ArrowDown: "KeyS", ArrowLeft: "KeyA", ArrowRight: "KeyD" },
};
const ONCE = { KeyT: "take_off", KeyG: "land" };

export class Driver {
  #down = new Set();
  #pressedAt = new Map();
  #agent = null;
  #moving = false;
  #sending = false;
  #aim = null;

  constructor(pad, pace, report) {
    Object.assign(this, { pad, pace, report });
    addEventListener("keydown", (event) => this.#onKey(event, true));
    addEventListener("keyup", (event) => this.#onKey(event, false));
    addEventListener("blur", () => this.#down.clear());
    setInterval(() => this.#send(), REPEAT_MS);
  }

  show(agent) {
    if (agent.id !== this.#agent?.id) {
      if (this.#moving) command(this.#agent.id, "stop").catch(this.report);
      this.#down.clear();
      this.#pressedAt.clear();
      this.#moving = false;
      this.#aim = null;
      this.pad.replaceChildren(...BUTTONS[agent.kind].map(([code, label]) => this.#button(code, label)));
    }
    this.#agent = agent;
    for (const button of this.pad.children) {
      button.disabled = !keys.has(agent.id);
      button.classList.toggle("down", this.#down.has(button.value));
    }
  }

  #button(code, label) {
    const button = Object.assign(document.createElement("button"), { value: code });
    button.append(Object.assign(document.createElement("kbd"), { textContent: code.at(-1), ariaHidden: true }), label);
    button.onpointerdown = () => button.disabled || this.#press(code);
    button.onpointerup = button.onpointerleave = button.onpointercancel = () => this.#down.delete(code);
    button.onclick = (event) => {
      if (event.detail) return; // Otherwise it came from the keyboard, with no pointer to hold it.
      this.#press(code);
      this.#down.delete(code);
    };
    return button;
  }

  #onKey(event, isDown) {
    const kind = this.#agent?.kind;
    const code = ARROWS[kind]?.[event.code] ?? event.code;
    if (!isDown) return this.#down.delete(code);
    const elsewhere = event.target.matches("textarea, input, select, pre") || event.ctrlKey || event.metaKey || event.altKey;
    if (elsewhere || !keys.has(this.#agent?.id) || !BUTTONS[kind].some(([known]) => known === code)) return;
    event.preventDefault();
    if (!event.repeat) this.#press(code);
  }

  #press(code) {
    if (code in ONCE) {
      this.#moving = false;
      return command(this.#agent.id, ONCE[code]).catch(this.report);
    }
    this.#down.add(code);
    this.#pressedAt.set(code, performance.now());
    this.#send();
  }

  #held(code) {
    return Number(this.#down.has(code) || performance.now() - this.#pressedAt.get(code) < SHORTEST_PRESS_MS);
  }

  #axis(positive, negative) {
    return this.#held(positive) - this.#held(negative);
  }

  async #send() {
    if (this.#sending || !this.#agent) return;
    this.#sending = true; // One at a time, so that they arrive in order.
    const { id } = this.#agent;
    for (const order of [this.#motion(), this.#look()]) {
      if (order) await command(id, ...order).catch(this.report);
    }
    this.#sending = false;
  }

  #motion() {
    const wasMoving = this.#moving;
    this.#moving = [..."WSADQERFB"].some((letter) => this.#held(`Key${letter}`));
    if (!this.#moving) return wasMoving ? ["stop"] : null;
    return this.#agent.kind === "drone" ? this.#flight() : this.#drive();
  }

  #flight() {
    const [vx, vy] = [this.#axis("KeyW", "KeyS") * this.pace, this.#axis("KeyA", "KeyD") * this.pace];
    const [vz, turn] = [(this.#axis("KeyR", "KeyF") * this.pace) / 2, this.#axis("KeyQ", "KeyE")];
    return ["set_velocity", { vx, vy, vz, yaw_rate: turn, frame: "body", seconds: SECONDS }];
  }

  #drive() {
    const way = this.#axis("KeyW", "KeyS");
    const isFast = Math.hypot(...this.#agent.state.velocity) > 1.7 * this.pace;
    const gear = way ? (way > 0 ? "forward" : "reverse") : this.#agent.state.gear;
    const pedals = { throttle: isFast ? 0 : Math.abs(way), brake: this.#held("KeyB") };
    return ["drive", { steering: this.#axis("KeyA", "KeyD"), ...pedals, gear, seconds: SECONDS }];
  }

  #look() {
    const [left, down] = [this.#axis("KeyJ", "KeyL"), this.#axis("KeyK", "KeyI")];
    if (this.#held("KeyC")) return ["aim", (this.#aim = { pan: 0, tilt: 0 })];
    if (!left && !down) return (this.#aim = null);
    const { pan, tilt } = this.#aim ?? this.#agent.state;
    const within = (angle, limit) => Math.max(-limit, Math.min(angle, limit));
    this.#aim = { pan: within(pan + left * LOOK_STEP, Math.PI), tilt: within(tilt + down * LOOK_STEP, Math.PI / 2) };
    return ["aim", this.#aim];
  }
}
