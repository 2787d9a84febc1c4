// The player's map, in metres. North is up, so every y is negated.

function drawMap(story, plan, position) {
  const [west, south, east, north] = story.bounds;
  const floor = { x: west, y: -north, width: east - west, height: north - south };
  const unit = Math.max(floor.width, floor.height) / 100;
  const places = story.moments.map(({ pose }) => `${pose[0]},${-pose[1]}`);
  const at = ([x, y], yaw = 0) => `translate(${x} ${-y}) rotate(${(-yaw * 180) / Math.PI}) scale(${unit})`;
  const crosses = story.moments.flatMap((moment, step) => {
    if (!moment.contacts.length) return [];
    const transform = at(story.moments[step + 1].pose);
    return ["casing", moment.collision ? "cross" : "cross contact"].map((kind) => element("svg:path", { class: kind, transform, d: "M-1-1L1 1M-1 1L1-1" }));
  });
  const { pose } = story.moments[position];
  const walked = places.slice(0, position + 1).join(" ");
  byId("map").setAttribute("viewBox", Object.values(floor).join(" "));
  byId("map").replaceChildren(
    byId("map").querySelector(`[href="${plan}"]`) ?? background(floor, plan),
    element("svg:polyline", { class: "ahead", points: places.slice(position).join(" ") }),
    element("svg:polyline", { class: "casing", points: walked }),
    element("svg:polyline", { class: "walked", points: walked }),
    element("svg:circle", { class: "goal", cx: story.goal[0], cy: -story.goal[1], r: story.goalRadius }),
    element("svg:circle", { class: "start", transform: at(story.moments[0].pose), r: 0.9 }),
    ...crosses,
    element("svg:path", { class: "agent", transform: at(pose, pose[2]), d: "M2.6 0L-1.6 1.7L-.7 0L-1.6-1.7Z" }),
  );
}

// The plan shows the bounds centred in a picture of its own shape, so "slice" cuts just its margins off.
function background(floor, plan) {
  if (!plan) return element("svg:rect", { class: "floor", ...floor });
  return element("svg:image", { href: plan, preserveAspectRatio: "xMidYMid slice", ...floor });
}
