from dataclasses import dataclass

from industrynav_ros.harness.product import CaseResult, Product
from industrynav_ros.harness.scoring import Metric, Scoring


@dataclass(frozen=True, kw_only=True)
class Reply(CaseResult):
    case: tuple[int, int] | None = None
    text: str = ""


def is_right(reply):
    return reply.text == str(sum(reply.case))


class Sums(Product):
    kind = "sums"
    result_type = Reply
    scoring = Scoring({"right": Metric("Right sums", "%", is_right, higher_is_better=True)}, ["right"])

    def cases(self):
        return {f"{a}+{b}": (a, b) for a in range(3) for b in range(2)}

    @staticmethod
    def solve(case, session):
        return Reply(text=session.model().ask(f"What is {case[0]} + {case[1]}?").answer.strip())

    def sections(self, rows):
        wrong = {case.id for row in rows for case in row.scored if not case.scores["right"]}
        return {"Sums that some model got wrong": ", ".join(sorted(wrong))}
