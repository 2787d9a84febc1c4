"""What an episode's bag holds, and in which order. Both engines record through this."""

from pathlib import Path

from industrynav_ros.core.samples import Frame
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.bags.writer import BagWriter
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionRequest, ActionResult, Answer, Command, EpisodeState
from industrynav_ros.navigation.records import Truth


class Recorder:
    def __init__(self, folder: Path, state: EpisodeState) -> None:
        self._bag = BagWriter(folder)
        self._state = state
        self._stamp = 0

    def add_frame(
        self, stamp: int, frame: Frame, result: ActionResult, truth: Truth | None, safety: SafetyStatus
    ) -> None:
        posts = [*topics.sensor_posts(frame), (topics.ACTION_RESULT, result), *topics.safety_posts(safety)]
        if truth:
            posts.append((topics.TRUTH, truth))
        if result.action is None:
            # These follow the first clock, since nothing may be recorded before it.
            state = self._state
            posts[1:1] = [
                (topics.EPISODE, state),
                (topics.GOAL, state.task.goal),
                (topics.TF_STATIC, state.camera),
            ]
        self._stamp = stamp
        self._bag.write(stamp, posts)

    def add_decision(self, request: ActionRequest, answer: Answer | None) -> None:
        """An external planner sends no decision, only the action that the command then carries."""
        decision = [(topics.DECISION, answer)] if answer else []
        self._bag.write(self._stamp, [(topics.OBSERVATION, request), *decision])

    def add_command(self, command: Command) -> None:
        self._bag.write(self._stamp, [(topics.COMMAND, command)])

    def add_end(self, state: EpisodeState) -> None:
        self._bag.write(self._stamp, [(topics.EPISODE, state)])

    def close(self) -> None:
        self._bag.close()
