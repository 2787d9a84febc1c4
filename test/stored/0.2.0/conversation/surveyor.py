import json

import numpy as np

from industrynav_ros import Decision, Planner

LEGEND = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
UNIT = {"type": "object", "properties": {"unit": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "distance", "parameters": UNIT}}]


class Surveyor(Planner):
    """It sends no frame, so its stored replies answer whatever a renderer draws."""

    def __init__(self, context):
        super().__init__(context)
        self.messages = [{"role": "system", "content": context.options["rules"]}]

    def decide(self, observation):
        self.messages.append({"role": "user", "content": [LEGEND, f"Step {observation.step}."]})
        while (reply := self.context.model.chat(self.messages, TOOLS)).tool_calls:
            self.messages.append(reply.message)
            for call in reply.tool_calls:
                far = f"{observation.distance:.2f} {json.loads(call['function']['arguments'])['unit']}"
                self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": far})
        self.messages.append(reply.message)
        return Decision(reply.answer, "As the model said.")
