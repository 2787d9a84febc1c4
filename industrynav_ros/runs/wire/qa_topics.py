"""The topics of `qa_node`."""

from dataclasses import replace

from industrynav_ros.runs.wire.topics import CMD_ACTION, RGB

QUESTION = replace(CMD_ACTION, name="qa/question")
ANSWER = replace(CMD_ACTION, name="qa/answer")
REGIONS = replace(CMD_ACTION, name="qa/regions", latched=True)
IMAGE = replace(RGB, name="qa/image", latched=True)
"""Latched, since a simulator that waits for its planner sends no further frame."""
