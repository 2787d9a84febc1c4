// An episode's trace.jsonl, and its shapes in metres. North is up, so every y is negated.

const isNumbers = (list, count) => Array.isArray(list) && list.length === count && list.every(Number.isFinite);
const listed = (value) => (Array.isArray(value) ? value : []);
const pointsOf = (places) => places.map(([x, y]) => `${x},${-y}`).join(" ");
const placed = ([x, y], yaw = 0, scale = 1) => `translate(${x} ${-y}) rotate(${(-yaw * 180) / Math.PI}) scale(${scale})`;

// A line that is damaged or out of order is left out. Null if none is left.
function readTrace(text) {
  const lines = [];
  for (const row of typeof text === "string" ? text.split("\n") : []) {
    let line = null;
    try {
      line = JSON.parse(row);
    } catch {
      continue;
    }
    if (Number.isFinite(line?.time) && line.time > (lines.at(-1)?.time ?? -1) && isNumbers(line.pose, 3)) lines.push(line);
  }
  const events = (key) => lines.flatMap((line) => listed(line[key]).filter((event) => isNumbers(event?.at, 2)).map((event) => ({ ...event, time: line.time })));
  if (!lines.length) return null;
  return { lines, shapes: listed(lines[0].shapes), contacts: events("contacts"), violations: events("field_violations") };
}

// The number of the last line that is not after `time`.
const lineAt = (trace, time) => Math.max(trace.lines.findLastIndex((line) => line.time <= time + 1e-6), 0);

function moverShapes(trace, line) {
  return listed(line.movers).flatMap((pose, number) => {
    const shape = trace.shapes[number];
    if (!isNumbers(pose, 3) || !isNumbers(shape?.box, 4)) return [];
    const [back, right, front, left] = shape.box;
    const isPerson = shape.kind === "person";
    const box = { x: back, y: -left, width: front - back, height: left - right, rx: isPerson ? left : 0.05 };
    const title = element("svg:title", {}, String(shape.label).replaceAll("_", " "));
    const outline = element("svg:rect", { class: isPerson ? "person" : "vehicle", ...box });
    const nose = element("svg:path", { class: "nose", d: `M${Math.max(front - 0.4, 0)} 0H${front}` });
    return [element("svg:g", { class: "mover", transform: placed(pose, pose[2]) }, title, outline, nose)];
  });
}

// The field is the braking path, drawn with a pen as wide as the body and its margin.
function controllerShapes(story, trace, line) {
  const places = (key) => listed(line[key]).filter((place) => isNumbers(place, 2));
  const isViolated = trace.violations.some(({ time }) => time <= line.time && line.time < time + 0.5);
  const pen = `stroke-width:${2 * (story.radius + story.fieldMargin)}px`;
  const field = { class: isViolated ? "field violated" : "field", style: pen, points: pointsOf(places("field")) };
  return [
    ...(places("field").length ? [element("svg:polyline", field)] : []),
    ...(places("path").length ? [element("svg:polyline", { class: "planned", points: pointsOf([line.pose, ...places("path")]) })] : []),
  ];
}
