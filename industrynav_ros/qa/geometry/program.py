"""A program over regions: nested steps, each one of the scene's tools."""

from dataclasses import dataclass

from industrynav_ros.qa.values import Category


@dataclass(frozen=True)
class ProgramStep:
    name: str
    inputs: tuple["ProgramStep", ...] = ()
    rank: int = 1
    """2 for "second from the left" or "second nearest"."""
    regions: tuple[int, ...] = ()

    def __str__(self) -> str:
        if not self.inputs:
            return str(list(self.regions)) if self.name == "regions" else self.name
        return self.call([str(step) for step in self.inputs])

    def call(self, arguments: list[str]) -> str:
        rank = f", rank={self.rank}" if self.rank > 1 else ""
        return f"{self.name}({', '.join(arguments)}{rank})"

    def contains(self, other: "ProgramStep") -> bool:
        return any(step == other or step.contains(other) for step in self.inputs)

    def names(self) -> set[str]:
        return {self.name}.union(*(step.names() for step in self.inputs))

    def mentioned(self) -> set[int]:
        return set(self.regions).union(*(step.mentioned() for step in self.inputs))


CAMERA = ProgramStep("camera")


def regions(numbers: tuple[int, ...]) -> ProgramStep:
    return ProgramStep("regions", regions=numbers)


@dataclass(frozen=True)
class Program:
    category: Category
    step: ProgramStep
    kinds: tuple[str | None, ...]
    """Of each region: pallet, transporter, shelf, buffer, or None where the question does not say."""
    doubts: tuple[str, ...] = ()
