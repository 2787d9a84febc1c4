"""Builds the things and movers that a world file's entries name."""

from collections.abc import Iterable
from dataclasses import replace

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.schema import plain, validate
from industrynav_ros.world.asset import MAX_VERTICES, Asset
from industrynav_ros.world.entries import MoverEntry, ThingEntry, Traveller, pose_of
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.mesh_data import MESH, MeshOptions, Models
from industrynav_ros.world.model import Mover, Thing
from industrynav_ros.world.route import Route


class Assembly:
    """Builds one world's things and movers. It counts vertices, to refuse a world that is too large."""

    def __init__(self, models: Models | None = None) -> None:
        self._models = models
        self._vertices = 0
        self._moving: set[Asset] = set()

    def things(self, entries: Iterable[ThingEntry], source: object) -> tuple[Thing, ...]:
        return tuple(self._thing(entry, f"{source}: things[{i}]") for i, entry in enumerate(entries))

    def movers(self, entries: Iterable[MoverEntry | Traveller], source: object) -> tuple[Mover, ...]:
        return tuple(self._mover(entry, f"{source}: movers[{i}]") for i, entry in enumerate(entries))

    def _thing(self, entry: ThingEntry, place: str) -> Thing:
        is_mesh = plain(entry.asset) == MESH
        asset = self._model(entry, place) if is_mesh else build_asset(entry.asset, entry.options, place)
        self._count(asset, place)
        return Thing(asset, pose_of(entry.at), entry.z, entry.name)

    def _model(self, entry: ThingEntry, place: str) -> Asset:
        if self._models is None:
            raise InputError(
                f"{place}: This world has no `meshes`. `industrynav world import-scene` makes them."
            )
        options = validate(MeshOptions, dict(entry.options), f"{place}: options of {MESH}")
        if options.model not in self._models:
            raise InputError(f"{place}: {unknown('model', options.model, self._models)}")
        model = self._models[options.model]
        return replace(model, label=options.label) if options.label else model

    def _mover(self, entry: MoverEntry | Traveller, place: str) -> Mover:
        asset = build_asset(entry.asset, entry.options, place)
        if asset not in self._moving:  # Unlike things, equal movers share their vertices.
            self._moving.add(asset)
            self._count(asset, place)
        if isinstance(entry, Traveller):
            return Mover(asset)
        if asset.gait is None:
            raise InputError(f"{place}: A {entry.asset} cannot move. List it under things instead.")
        return Mover(asset, Route(entry.route, entry.closed), entry.offset, entry.speed_factor)

    def _count(self, asset: Asset, place: str) -> None:
        self._vertices += sum(len(surface.positions) for surface in asset.mesh)
        if self._vertices > MAX_VERTICES:
            raise InputError(
                f"{place}: Here the world goes past the limit of {MAX_VERTICES:,} vertices. "
                "Use fewer or plainer things."
            )
