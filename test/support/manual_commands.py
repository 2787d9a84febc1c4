"""Every command and Python example of the manual, with how it is run, or why it cannot be.

`scripts/industrynav` runs as `industrynav`, without its set-up, which installs packages.
"""
# ruff: noqa: E501 (A command stays on one line, so that a search finds it.)

from support.reader import Cannot, Elsewhere, Run, Start

SHORT = "--limit 1 --set max_steps=3 --set image_size=64"
LOCAL = f"{SHORT} --engine local"
YARD = f"{LOCAL} --worlds $YARD"
SERVED = f"{YARD} --base-url $MODEL"
SCORES = r"\bSR\b"
PATIENT = "--set safety.node_timeout=5 --set safety.patience=60 --set start_timeout=120 --set max_steps=1"
SERVER = {"http://127.0.0.1:8750": "$SERVER"}
BENCHMARKS = {"benchmarks": "$ROOT/benchmarks"}
SERVING = r"(?P<SERVER>http://127\.0\.0\.1:\d+)"

ROS_TOOL = Cannot("needs the ros2 command of an installed ROS, which the wheels lack")
WORKSPACE = Cannot("needs an installed ROS and a colcon workspace, and installs packages")
INSTALLS = Cannot("installs packages")
THESE_TESTS = Cannot("installs packages, and runs these very tests")
CAMERA = Cannot("needs that camera and its maker's driver")
TURTLEBOT = Cannot("changes the files of a real TurtleBot 4")
BENCHMARK = Cannot("is a benchmark, which takes more time than the tests have")
REAL_RECORDS = Cannot("needs records of NVIDIA's data set, which are not shipped")

COMMANDS = {}
COMMANDS["README.md"] = {
    "scripts/industrynav eval": Run(SHORT, says=SCORES, writes="runs/*/report.html"),
    "scripts/test": THESE_TESTS,
    "scripts/industrynav eval --model openai/gpt-6-luna --limit 4": Run(SERVED, says=SCORES),
    "scripts/industrynav eval --model local:HuggingFaceTB/SmolVLM-256M-Instruct --limit 1": Elsewhere(
        "docs/reference/models.md"
    ),
}
COMMANDS["CONTRIBUTING.md"] = {
    "scripts/test": THESE_TESTS,
    ".venv/bin/pytest test/core/test_schema.py": Run(
        "--collect-only -p no:cacheprovider", {"test/core": "$ROOT/test/core"}, says="tests collected"
    ),
    ".venv/bin/python test/support/model_server.py --port 8000 --delay 0.5 --fail-rate 0.3 &": Start(
        "--port 0 --delay 0", {"test/support": "$ROOT/test/support"}, says=r"(?P<STAND_IN>http://\S+/v1)\n"
    ),
    "scripts/industrynav eval --model stand-in --base-url http://127.0.0.1:8000/v1 --limit 1": Run(
        f"{YARD} --base-url $STAND_IN", says=SCORES
    ),
}
COMMANDS["docs/install.md"] = {
    "scripts/industrynav eval --limit 1": Run(YARD, says=SCORES),
    "industrynav eval --limit 1": Run(YARD, says=SCORES),
    "scripts/test": THESE_TESTS,
    "source /opt/ros/jazzy/setup.bash": WORKSPACE,
    "src/industrynav_ros/scripts/workspace": WORKSPACE,
    "source install/setup.bash": WORKSPACE,
    "colcon build": WORKSPACE,
    "colcon build --symlink-install": WORKSPACE,
    "colcon test": WORKSPACE,
    "ros2 launch industrynav_ros eval.launch.py limit:=1": ROS_TOOL,
    "ros2 run industrynav_ros industrynav": ROS_TOOL,
    "ros2 launch industrynav_ros eval.launch.py --show-args": ROS_TOOL,
    "ros2 launch industrynav_ros eval.launch.py model:=my-model base_url:=http://localhost:8000/v1 "
    'set:="max_steps=30 image_size=512"': ROS_TOOL,
    'pip install ".[ros]"': INSTALLS,
    'pip install "industrynav_ros[ros] @ git+file://localhost/path/to/the/clone"': INSTALLS,
    "pip wheel --no-deps .": INSTALLS,
    'eval "$(_INDUSTRYNAV_COMPLETE=bash_source industrynav)"': Elsewhere("test/cli/test_completion.py"),
}
COMMANDS["docs/evaluate.md"] = {
    "industrynav eval --limit 2 --out runs/mapper": Run(LOCAL, says=SCORES),
    "export OPENROUTER_API_KEY=...": Cannot("needs a paid key"),
    "industrynav eval --model openai/gpt-6-luna --out runs/mini": Run(
        f"{LOCAL} --base-url $MODEL", writes="runs/mini/episodes/*/calls.jsonl"
    ),
    "industrynav eval --model qwen3-vl:8b --base-url http://localhost:11434/v1 --limit 1": Run(
        SERVED, says=SCORES
    ),
    "industrynav eval --worlds cross_dock --tasks t1,t4 --repeats 3": Run(
        LOCAL, writes="runs/*/episodes/cross_dock-t1-r1"
    ),
    "industrynav doctor": Run(says="ok"),
    "industrynav eval --config ablation.yaml --dry-run": Run("--worlds $YARD", says="short history"),
    "industrynav eval --config paper-table --dry-run": Run("--worlds $YARD", says="GPT-4o"),
    "dask scheduler": Start(
        "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0",
        says=r"Scheduler at: +(?P<SCHEDULER>tcp://\S+)\n",
    ),
    "dask worker tcp://SCHEDULER:8786 --nthreads 24": Start(
        "--host 127.0.0.1 --no-dashboard --no-nanny",
        {"tcp://SCHEDULER:8786": "$SCHEDULER"},
        says="Registered to",
    ),
    "industrynav eval --config paper-table --engine dask --scheduler tcp://SCHEDULER:8786": Run(
        f"{SHORT} --set max_steps=1 --worlds $YARD --no-record --base-url $MODEL --scheduler $SCHEDULER",
        says="GPT-4o",
    ),
    "industrynav report runs/mini": Run(says="report.html"),
    "industrynav report runs/mini runs/mapper --out both": Run(writes="both/report.html"),
    "industrynav report runs/mini --export latex > table.tex": Run(says="toprule"),
    "industrynav report runs/mini --video bulk_storage-t1-r1": Run(writes="runs/mini/*.mp4"),
    "industrynav eval --limit 1 --rviz": Run(
        f"{SHORT} --set max_steps=1 --no-record --worlds $YARD --real-time-factor 50", says=SCORES
    ),
    "ros2 launch industrynav_ros eval.launch.py limit:=1 rviz:=true": ROS_TOOL,
    "industrynav replay runs/mapper/episodes/bulk_storage-t1-r1 --rviz": Run("--real-time-factor 50"),
    "industrynav score runs/mini --json": Run(says='"status": "complete"'),
    "industrynav score my_bag --goal 12,3.5": Run(
        swap={"my_bag": "runs/mapper/episodes/bulk_storage-t1-r1/bag"}, says=SCORES
    ),
}
COMMANDS["docs/planners.md"] = {
    "careful.py": Run(),
    "industrynav eval --planner careful:Careful --limit 1": Run(YARD, says="Careful"),
    "cautious.py": Run(),
    "industrynav eval --planner cautious.py:Cautious --model openai/gpt-6-luna --limit 1": Run(
        SERVED, writes="runs/*/episodes/*/calls.jsonl"
    ),
    "homing.py": Elsewhere("test/ros/test_graph.py"),
    "python homing.py &": Start(),
    "industrynav eval --planner external --limit 1": Run(f"{SHORT} --worlds $YARD", says=SCORES),
    "industrynav eval --planner human": Cannot("needs a screen, and a person at the keys"),
}
COMMANDS["docs/robot.md"] = {
    "industrynav robot --drivers turtlebot4,realsense --goal 2,0 --goal-frame base_link": Cannot(
        "needs a robot; below, the same with --dry-run meets a stand-in"
    ),
    "industrynav doctor --drivers turtlebot4,realsense": Cannot(
        "needs a robot, and a stand-in on a busy machine fails its checks of rates"
    ),
    "industrynav robot --drivers turtlebot4,realsense --goal 2,0 --goal-frame base_link --dry-run": Run(
        PATIENT, {"realsense": "realsense,$SLOW"}, writes="runs/*/episodes/robot-g1-r1/steps.jsonl"
    ),
    'ros2 topic pub --qos-durability transient_local estop std_msgs/Bool "{data: true}"': ROS_TOOL,
    "ros2 launch industrynav_ros robot.launch.py drivers:=turtlebot4,realsense model:=openai/gpt-6-luna "
    "rviz:=true": ROS_TOOL,
    "industrynav sim --noise 0.003 --holes 0.05 --delay 0.05": Start(
        "--world $YARD --set width=160 --set height=120 --set camera_rate=5", says="goal"
    ),
    "industrynav robot --drivers sim --goal 2,0 --goal-frame base_link": Run(
        f"{PATIENT} --set stride=0.1 --out rehearsal",
        {"sim": "sim,$SLOW"},
        writes="rehearsal/episodes/*/steps.jsonl",
    ),
    "ros2 topic pub -r 10 /sim/cmd_vel geometry_msgs/msg/Twist '{linear: {x: 0.5}}'": ROS_TOOL,
}
COMMANDS["docs/worlds.md"] = {
    "industrynav world list": Run(says="fishbone_aisles"),
    "industrynav world show cross_dock": Run(writes="cross_dock.png"),
    "industrynav world generate --layout cold_store --size 40x30 --seed 200 --out small.yaml": Run(
        writes="small.yaml"
    ),
    "for seed in $(seq 201 212); do industrynav world generate --seed $seed --out unseen/$seed.yaml; done": Run(
        "--size 30x20", {"212": "202"}, writes="unseen/202.yaml"
    ),
    'industrynav eval --worlds "$(ls unseen/*.yaml | paste -sd,)"': Run(LOCAL, says=SCORES),
    "industrynav world import-map maps/depot.yaml --out depot_world.yaml": Run(
        swap={"maps/depot.yaml": "$MAP"}, writes="depot_world.yaml"
    ),
    "industrynav world show depot_world.yaml": Run(writes="depot_world.png"),
    "industrynav eval --worlds depot_world.yaml": Run(LOCAL, writes="runs/*/episodes/depot_world-*"),
    "industrynav world check yard.yaml": Run(),
    "industrynav world check yard.yaml --new-tasks --out proved.yaml": Run(writes="proved.yaml"),
}
COMMANDS["docs/spatial-qa.md"] = {
    "industrynav qa generate --out data --train 2000 --val 200": Run("--train 4 --val 4 --width 320"),
    "industrynav qa answer data/val.json --solver geometry --out geometry.json": Run(writes="geometry.json"),
    "industrynav qa score data/val.json geometry.json --report report.html": Run(
        says="S1", writes="report.html"
    ),
    "industrynav qa answer data/val.json --solver vlm --model openai/gpt-6-luna --limit 20 --out vlm.json": Run(
        "--base-url $MODEL", writes="vlm.calls.jsonl"
    ),
    "industrynav qa answer data/val.json --solver agent --model qwen3:8b --base-url http://localhost:11434/v1 "
    "--out agent.json": Run("--base-url $MODEL --set max_turns=2", writes="agent.calls.jsonl"),
    "industrynav qa finetune data/train.json --out adapter --steps 250": Run(
        "--steps 1 --no-boxes --set batch_size=1 --set rank=2 --set image_size=64 --set upscale=false "
        "--set reasoning=false --set depth=false",
        writes="adapter/training.json",
    ),
    "industrynav qa answer data/val.json --model local:adapter --out tuned.json": Run(
        "--limit 1 --set max_tokens=2", writes="tuned.calls.jsonl"
    ),
    "industrynav qa live": Start(says="qa/question"),
    "ros2 topic echo --full-length /qa/answer": ROS_TOOL,
    'ros2 topic pub --once /qa/question std_msgs/msg/String "data: How far is region 0 from region 2?"': ROS_TOOL,
}
COMMANDS["docs/cities.md"] = {
    "industrynav world import-osm district.osm.pbf --out district.yaml": Run(
        swap={"district.osm.pbf": "$OSM"}, writes="district.npz"
    ),
    "industrynav world generate --city --size 2800x2400 --seed 7 --out large.yaml": Run(
        "--size 300x300", writes="large.npz"
    ),
    "industrynav world show district.yaml": Run(writes="district.png"),
    "industrynav world check district.yaml": Run(),
    "flight.py": Run(says=r"\(256, 256, 3\)"),
    "industrynav sim --vehicle drone --world riverside": Start("--world $YARD --paused", says="/sim"),
    r'''ros2 topic pub -1 /sim/command std_msgs/String "data: '{\"command\": \"fly_by\", \"forward\": 10}'"''': (
        ROS_TOOL
    ),
    "industrynav serve": Start("--world $YARD --port 0", says=SERVING),
    "industrynav serve --install-pyodide": INSTALLS,
    "industrynav embodied generate --out cases": Run("--tasks navigation --count 1", writes="cases/*.yaml"),
    "industrynav embodied eval cases --model openai/gpt-6-luna --out runs/city": Run(
        "--base-url $MODEL --set max_steps=1", writes="runs/city/report.html"
    ),
    "industrynav embodied score runs/city --json": Run(says="navigation/SR"),
}
COMMANDS["docs/reference/drivers.md"] = {
    "industrynav doctor --drivers turtlebot4,realsense,mine.yaml --namespace robot1": Cannot("needs a robot"),
    "ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true": CAMERA,
    "ros2 launch depthai_ros_driver camera.launch.py parent_frame:=base_link cam_pos_z:=0.3": CAMERA,
    "ros2 launch zed_wrapper zed_camera.launch.py camera_model:=zed2i publish_tf:=false": CAMERA,
    'ros2 service call /e_stop irobot_create_msgs/srv/EStop "{e_stop_on: false}"': ROS_TOOL,
    "scp config/drivers/turtlebot4/oakd.yaml ubuntu@ROBOT:": TURTLEBOT,
    "cd /opt/ros/$ROS_DISTRO/share/turtlebot4_bringup/config": TURTLEBOT,
    "sudo cp --backup ~/oakd.yaml oakd_pro.yaml": TURTLEBOT,
    """sudo sed -i 's/# "hazard_detection"/ "hazard_detection"/' republisher.yaml""": TURTLEBOT,
    "sudo systemctl restart turtlebot4.service": TURTLEBOT,
}
COMMANDS["docs/reference/figures.md"] = {
    "industrynav eval --engine local --no-record --planner mapper --set image_size=1024 --out runs/mapper": Run(
        YARD, says=SCORES
    ),
    ".venv/bin/pytest test/harness/test_intervals.py -rP": Cannot("is one of these very tests"),
    "industrynav qa generate --out data --train 200": Run("--train 1 --width 320", writes="data/train.json"),
    "industrynav qa generate --out data --test 2000": Run("--test 4 --width 320", writes="data/test.json"),
    "industrynav embodied generate --out cases": Elsewhere("docs/cities.md"),
    "industrynav embodied eval cases --out runs/base": Run(
        swap={"cases": "$ROOT/test/stored/format1/embodied/cases"}, add="--tasks navigation", says="oracle"
    ),
    ".venv/bin/python benchmarks/shield.py --image-size 256": BENCHMARK,
    ".venv/bin/python benchmarks/ros_overhead.py": BENCHMARK,
    ".venv/bin/python benchmarks/campaign.py": BENCHMARK,
    ".venv/bin/python benchmarks/soak.py": BENCHMARK,
    ".venv/bin/python benchmarks/report.py": BENCHMARK,
    ".venv/bin/python benchmarks/input_scaling": BENCHMARK,
    ".venv/bin/python benchmarks/stop_latency.py": BENCHMARK,
    ".venv/bin/python benchmarks/false_stops.py": BENCHMARK,
    ".venv/bin/python benchmarks/rehearsals.py": BENCHMARK,
    ".venv/bin/python benchmarks/render.py": BENCHMARK,
    ".venv/bin/python benchmarks/scaling.py": BENCHMARK,
    ".venv/bin/python benchmarks/qa_geometry.py data/test.json data/test_labels.json": Run(
        swap=BENCHMARKS, says="S1"
    ),
    ".venv/bin/python benchmarks/qa_geometry.py records.json": REAL_RECORDS,
    ".venv/bin/python benchmarks/qa_fit.py records.json": REAL_RECORDS,
    ".venv/bin/python benchmarks/qa_reading.py": Run("--records 10", BENCHMARKS, says="missed"),
    ".venv/bin/python benchmarks/qa_finetune.py": BENCHMARK,
    ".venv/bin/python benchmarks/city.py --osm Helsinki.osm.pbf": BENCHMARK,
    ".venv/bin/python benchmarks/serve.py": BENCHMARK,
}
COMMANDS["docs/reference/models.md"] = {
    "industrynav doctor --model openai/gpt-6-luna": Run("--base-url $SEEING", says="gpt-6-luna"),
    "industrynav eval --model local:HuggingFaceTB/SmolVLM-256M-Instruct --limit 1": Run(
        f"{YARD} --set max_steps=1 --set image=false", says=SCORES
    ),
    "industrynav eval --model openai/gpt-6-luna --set grounded=true": Run(SERVED, says=SCORES),
}
COMMANDS["docs/reference/python.md"] = {
    "compare.py": Run(swap={"limit=1": 'limit=1, worlds="small/yard.yaml"'}, says="oracle 100.0"),
    "rollout.py": Run(says="steps of"),
}
COMMANDS["docs/reference/server.md"] = {
    "industrynav serve --token SECRET": Start("--world $YARD --port 0", says=SERVING),
    "remote.py": Run(swap=SERVER, says=r"False \(240, 320\)"),
    "sdk.py": Run(swap=SERVER, python_path="$SDK"),
    """curl -H 'Authorization: Bearer SECRET' -d '{"throttle": 0.5, "seconds": 2}' """
    "http://127.0.0.1:8750/api/agents/car0/drive": Run("--silent", SERVER, says="wheel_angle"),
}
COMMANDS["docs/reference/settings.md"] = {
    "industrynav eval --config settings.yaml --set movers.frozen=true --dry-run": Run(
        "--worlds $YARD", says="mapper"
    ),
}
COMMANDS["docs/reference/topics.md"] = {"ros2 service call /sim/resume std_srvs/srv/Empty": ROS_TOOL}
