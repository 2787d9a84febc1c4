"""How the training and validation splits put their questions. `phrasing` explains the notation."""

TERMS = {
    "buffer": ("buffer zone", "buffer area", "buffer region", "buffer"),
    "near": ("nearest to", "closest to", "nearest"),
    "view": ("in this image", "in the picture", "from the camera's point of view", "as seen here"),
    "units": ("", "", ", in metres", " in meters"),
    "shows": ("The image shows", "Here are", "You can see", "This scene has"),
}

QUESTIONS = {
    "side_of": (
        "[In this image|In the picture|To the camera], is {kind} {A} left or right of {kind} {B}?",
        "Would you say that the {kind} {A} [is|sits|lies] to the {side} of the {kind} {B}?",
        "[Tell me|Say|State] whether the {kind} {A} is on the left or on the right of the {kind} {B}.",
        "Does {kind} {A} [lie|sit|show up] {side} of {kind} {B} {view}?",
        "Which side is the {kind} {A} on, [relative to|compared with] the {kind} {B}?",
        "Is {kind} {A} [further|farther] {side} than {kind} {B} {view}?",
    ),
    "outermost": (
        "Of {kind} {A}, {kind} {B} and {kind} {C}, which is [furthest|farthest] [to the |]{side}?",
        "[Pick|Name|Identify|Select] the {side_most} of the {kinds} {A}, {B} and {C}.",
        "{shows} the {kinds} {A} {B} {C}. Which [one |]is {side_most}?",
        "Which {kind} lies [furthest|farthest] {side} {view}: {A}, {B} or {C}?",
        "Compare the {kinds} {A}, {B} and {C}. Which of them is nearest the {side} edge of the image?",
    ),
    "buffer_by_shelf": (
        "Which of the {buffer}s {Z} [is|lies] {near} the shelf {A}?",
        "[Find|Name|Identify] the {buffer} {near} shelf {A}, out of the {buffer}s {Z}.",
        "{shows} the shelf {A} and the {buffer}s {Z}. Which {buffer} is {near} the shelf?",
        "Of the {buffer}s {Z}, which has the [shortest|smallest] distance to shelf {A}?",
    ),
    "pallet_for_transporter": (
        "Which of the pallets {P} [is|stands] {near} the transporter {A}?",
        "Transporter {A} needs a [job|load]. Which of the pallets {P} should it [fetch|collect|take]?",
        "[Choose|Select|Pick] the best pallet out of {P} for the transporter {A} to [collect|lift].",
        "{shows} the pallets {P} and the transporter {A}. Which pallet can it reach [soonest|most easily]?",
        "For transporter {A}, which of the pallets {P} is the [quickest|most convenient] to [fetch|pick up]?",
    ),
    "pallet_for_empty_transporter": (
        "Which of the pallets {P} is {near} the [empty|unloaded|idle] one of the transporters {T}?",
        "{shows} transporters {T} and pallets {P}. Which pallet should the [empty|free] transporter fetch?",
        "One of the transporters {T} [is empty|has no load]. Which of the pallets {P} should it collect?",
        "[Choose|Select] the best of the pallets {P} for the [empty|idle|unloaded] transporter among {T}.",
    ),
    "count_by_place": (
        "How many of the pallets {P} [are|stand|sit] in the {place_most} of the {buffer}s {Z}?",
        "{shows} {buffer}s {Z} and pallets {P}. How many pallets [are|stand] in the {place_most} {buffer}?",
        "Count the pallets out of {P} that are [in|inside] the {place_most} {buffer} of {Z}.",
        "With {buffer}s {Z} and pallets {P}, how many pallets does the {place_most} {buffer} [hold|contain]?",
        "[Give|Tell me] the number of pallets {P} inside the {buffer} {place_at}, out of the {buffer}s {Z}.",
    ),
    "count_by_shelf": (
        "How many of the pallets {P} [are|stand] in whichever of the {buffer}s {Z} is {near} the shelf {A}?",
        "{shows} {buffer}s {Z} and pallets {P}. How many pallets does the {buffer} {near} shelf {A} hold?",
        (
            "[Find|Take] the {buffer} {near} shelf {A} among {buffer}s {Z}. How many of the pallets {P} "
            "are in it?"
        ),
        "With pallets {P} and {buffer}s {Z}, count the pallets in the {buffer} {near} the shelf {A}.",
    ),
    "count_by_outer_shelf": (
        (
            "{shows} shelves {S}, {buffer}s {Z} and pallets {P}. How many pallets are in the {buffer} "
            "{near} the {side_most} shelf?"
        ),
        (
            "How many of the pallets {P} stand in the {buffer} of {Z} that is {near} the {side_most} of "
            "the shelves {S}?"
        ),
        (
            "With {buffer}s {Z}, pallets {P} and shelves {S}, count the pallets in the {buffer} {near} "
            "the shelf on the {side}."
        ),
    ),
    "pallet_to_pallet": (
        "How many metres [separate|lie between] pallet {A} and pallet {B}?",
        (
            "[Estimate|Work out|Calculate|Report] the distance [between pallet {A} and|from pallet {A} "
            "to] pallet {B}{units}."
        ),
        "How far does pallet {A} [stand|sit] from pallet {B}{units}?",
        "{shows} the pallets {A} and {B}. How far apart are they{units}?",
        "What distance separates the pallet {A} from the pallet {B}?",
    ),
    "across_pallets": (
        "How many metres [separate|lie between] the leftmost and the rightmost of the pallets {P}?",
        (
            "{shows} the pallets {P}. How far is the [leftmost one from the rightmost|rightmost one "
            "from the leftmost]{units}?"
        ),
        (
            "[Estimate|Work out|Calculate] the distance between the leftmost and rightmost pallets of "
            "{P}{units}."
        ),
        "Of the pallets {P}, how far does the one furthest left stand from the one furthest right?",
    ),
    "pallet_to_shelf": (
        "How many metres [separate|lie between] the {side_most} of the pallets {P} and shelf {A}?",
        "{shows} the shelf {A} and the pallets {P}. How far is the {side_most} pallet from the shelf{units}?",
        "[Estimate|Work out|Calculate] the distance from shelf {A} to the {side_most} of the pallets {P}.",
        "Of the pallets {P}, how far does the one furthest {side} stand from the shelf {A}{units}?",
    ),
    "pallet_to_buffer": (
        (
            "How many metres [separate|lie between] the {side_most} of the pallets {P} and the "
            "{place_most} of the {buffer}s {Z}?"
        ),
        (
            "{shows} pallets {P} and {buffer}s {Z}. How far does the {side_most} pallet stand from the "
            "{place_most} {buffer}{units}?"
        ),
        (
            "With {buffer}s {Z} and pallets {P}, [estimate|work out|calculate] the distance from the "
            "{side_most} pallet to the {buffer} {place_at}."
        ),
    ),
    "transporter_to_buffer": (
        "How many metres [separate|lie between] transporter {A} and the {place_most} of the {buffer}s {Z}?",
        "{shows} the {buffer}s {Z}. How far does the transporter {A} stand from the {place_most} one{units}?",
        (
            "[Estimate|Work out|Calculate] the distance from transporter {A} to the {buffer} "
            "{place_at}, out of the {buffer}s {Z}."
        ),
        "How far must transporter {A} [drive|travel] to reach the {place_most} {buffer} of {Z}?",
    ),
}
