"""The wordings of the test split, by family. Whoever writes a solver must not read them."""

TERMS = {
    "buffer": ("buffer zone", "buffer area", "buffer region", "buffer lane"),
    "near": ("closest to", "nearest to", "the least distance from"),
    "view": ("in this frame", "from where the camera stands", "in the photo", "on screen"),
    "units": ("", "", " (in metres)", ", expressed in meters"),
    "shows": ("I have marked", "We are looking at", "The camera sees", "This frame contains"),
}

WORDINGS = {
    "side_of": (
        "Left or right: where is {kind} {A} with respect to {kind} {B}?",
        "I think the {kind} {A} is {side} of the {kind} {B} {view}. Am I correct?",
        "Has the {kind} {A} been placed to the {side} of the {kind} {B}, {view}?",
        "{shows} {kind} {A} and {kind} {B}. Is the [first|former] to the left or the right of the other?",
        "[Check|Decide|Work out] if {kind} {A} falls on the {side}-hand side of {kind} {B}.",
        "Is it true that {kind} {A} is located {side} of {kind} {B}?",
    ),
    "outermost": (
        "Out of three {kinds}, {A}, {B} and {C}, I need the one on the far {side}. Which is it?",
        "Point out whichever of {kind} {A}, {kind} {B} or {kind} {C} is most to the {side} {view}.",
        "{shows} {kind} {A}, {kind} {B} and {kind} {C}. Give the region number of the {side_most}.",
        "Between the {kinds} {A}, {B} and {C}, what is the {side_most} one {view}?",
        "Which region is the {side}-most {kind}? The candidates are {A} {B} {C}.",
    ),
    "buffer_by_shelf": (
        "Goods from shelf {A} go to the nearest {buffer}. Which of the {buffer}s {Z} is that?",
        "Point out the {buffer} that is {near} shelf {A}. The candidates are the {buffer}s {Z}.",
        "{shows} {buffer}s {Z}. Give the region number of the one that is {near} the shelf {A}.",
        "Starting at shelf {A}, which {buffer} out of {Z} is the shortest walk away?",
    ),
    "pallet_for_transporter": (
        "To keep its trip short, which of the pallets {P} ought transporter {A} to go for?",
        "Send the transporter {A} to the nearest pallet. Which of the pallets {P} is that?",
        "{shows} pallets {P}. Give the region number of the one that is {near} transporter {A}.",
        "What would be the [ideal|most sensible] pallet among {P} for transporter {A} to load next?",
    ),
    "pallet_for_empty_transporter": (
        "Find the transporter in {T} that is not carrying anything. Which of the pallets {P} is {near} it?",
        "{shows} pallets {P} and transporters {T}. What pallet ought the [vacant|empty] transporter to load?",
        (
            "Send whichever of the transporters {T} is [empty|unladen] to its nearest pallet in {P}. "
            "Which is that?"
        ),
        (
            "Pallets: {P}. Transporters: {T}. Give the region number of the pallet that is {near} the "
            "empty transporter."
        ),
    ),
    "count_by_place": (
        (
            "Pallets: {P}. Buffers: {Z}. How many pallets have been [left|put|parked] in the "
            "{place_most} {buffer}?"
        ),
        "I need a pallet count for the {place_most} of the {buffer}s {Z}. The pallets are {P}.",
        "{shows} pallets {P} and {buffer}s {Z}. What number of pallets occupy the {buffer} {place_at}?",
        "Look at the {place_most} {buffer} among {Z}. Of the pallets {P}, how many fall within it?",
    ),
    "count_by_shelf": (
        (
            "Pallets: {P}. Buffers: {Z}. How many pallets have been [put|parked] in the {buffer} that "
            "is {near} shelf {A}?"
        ),
        (
            "Shelf {A} is served by the nearest of the {buffer}s {Z}. How many of the pallets {P} are "
            "waiting there?"
        ),
        (
            "{shows} pallets {P}, {buffer}s {Z} and a shelf {A}. What number of pallets occupy the "
            "{buffer} that is {near} that shelf?"
        ),
    ),
    "count_by_outer_shelf": (
        (
            "Shelves: {S}. Pallets: {P}. Buffers: {Z}. How many pallets have been [put|parked] in the "
            "{buffer} that is {near} the {side}-hand shelf?"
        ),
        (
            "Look at the {side_most} of the shelves {S}, and at the {buffer} in {Z} that is {near} it. "
            "Of the pallets {P}, how many fall within that {buffer}?"
        ),
        (
            "{shows} pallets {P}, shelves {S} and {buffer}s {Z}. What number of pallets occupy the "
            "{buffer} that is {near} the {side_most} shelf?"
        ),
    ),
    "pallet_to_pallet": (
        "I need the [separation|distance] of pallet {A} and pallet {B}{units}.",
        "Going from pallet {A} straight to pallet {B}, how many meters would I cover?",
        "At what distance from pallet {A} has pallet {B} been placed{units}?",
        "Roughly how far is it from one pallet {A} to the other pallet {B}?",
        "{shows} two pallets, {A} and {B}. What's the distance between them{units}?",
    ),
    "across_pallets": (
        "Pallets: {P}. I need the distance from the one on the far left to the one on the far right{units}.",
        "Going from the leftmost pallet in {P} straight to the rightmost, how many meters would I cover?",
        "{shows} pallets {P}. At what distance from the left-most pallet is the right-most pallet?",
        "Take the rightmost and the leftmost pallet among {P}. What's the distance between them{units}?",
    ),
    "pallet_to_shelf": (
        "Pallets: {P}. Shelf: {A}. I need the distance between the shelf and the {side_most} pallet{units}.",
        "Going from shelf {A} straight to the {side_most} pallet in {P}, how many meters would I cover?",
        "{shows} pallets {P}. At what distance from the shelf {A} is the pallet on the far {side}?",
        "Take the {side_most} pallet among {P}. Roughly how far is it from shelf {A}?",
    ),
    "pallet_to_buffer": (
        (
            "Pallets: {P}. Buffers: {Z}. I need the distance between the {place_most} {buffer} and the "
            "{side_most} pallet{units}."
        ),
        "Take the {side_most} pallet among {P}. Roughly how far is it from the {place_most} {buffer} in {Z}?",
        (
            "{shows} {buffer}s {Z} and pallets {P}. At what distance from the {buffer} {place_at} is "
            "the pallet on the far {side}?"
        ),
    ),
    "transporter_to_buffer": (
        (
            "Buffers: {Z}. Transporter: {A}. I need the distance between the transporter and the "
            "{place_most} {buffer}{units}."
        ),
        "Take the {place_most} {buffer} among {Z}. Roughly how far from it is the transporter {A}?",
        "{shows} {buffer}s {Z}. At what distance from the one {place_at} is transporter {A} parked?",
        "If transporter {A} heads for the {place_most} of the {buffer}s {Z}, how many meters has it to go?",
    ),
}
