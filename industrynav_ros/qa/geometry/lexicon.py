"""What words and short phrases mean, as patterns over lower-case words. Nothing here knows a sentence."""

SIDE = r"(?:left|right)"
_EDGE = r"(?: hand)? (?:side|edge|border|end|margin|part|half)"
_HAND = rf"(?:{_EDGE}| hand)?"
_NEARER = r"(?:closest|nearest|closer|nearer)"
_FARTHER = r"f[au]rthe(?:st|r)"
_TOWARDS = r"(?: (?:to|on|towards?|at))?(?: the)?"
_CENTRE = r"(?:middle|cent(?:re|er))"
_METRES = r"met(?:re|er)s?"
_NOUN = r"(?:pallet|buffer|shelf|transporter|region|object|one|zone|area|rack)\b"
_SEVERAL = (
    r"(?:\w+ ){0,2}(?:two|three|four|five|them|these|<mask>,? <mask>|(?:pallet|buffer|zone|area|region)s)"
)
_PLACE = r"(?: (?:region|mask|zone|area|unit|space|bay|lane|spot|object|position|location|stack|robot)s?)*"
_PICTURE = r"(?:the|this|my|your|our) (?:\w+ )?(?:image|frame|picture|view|scene|photo|shot|screen)"
_VIEW = r"(?:point of view|view\w*|perspective|vantage|standpoint|angle|eyes?|image|frame|picture|sees)"
_CARGO = r"(?:(?:a|an|any|its) )?(?:load|pallet|cargo|payload|freight|goods|box|boxe|anything)s?"
_BEARS = r"(?:carry|carries|carrying|hold|holds|holding|hauls|hauling|bears|bearing|transporting)"
_NOW = r"(?:(?:currently|yet|already|presently|now) )?"
_AFTER_BUFFER = r"(?:(?<=buffer )|(?<=buffer region )|(?<=buffer zone )|(?<=buffer area ))"
_WAY = rf"(?:\w+ ){{0,2}}?(?:distance|{_METRES}|walk|trip|driv\w+|route|path|way|travel|journey|gap|haul|run)"

# The first pattern that matches wins. A meaning is a tag, or a tag and a value.
LEXICON = {
    # Uses of the words below that say nothing about which region is meant.
    "noise": [
        r"(?<!the )right(?= (?:now|away|here|there|next|beside|by|inside)\b)",
        r"right choice|right(?= (?:one|pallet) (?:for|to (?:pick|collect|fetch)))",
        r"(?:all|that s) right|(?<=distance is )left",
        rf"(?:(?<=are )|(?<=is )|(?<=been ))left(?= (?:in|inside|within|standing|empty|idle) (?!{_PICTURE}))",
        r"(?<!the )left(?= (?:to (?:go|travel|drive|cover)|over|between|until|before)\b)",
        rf"{_CENTRE} to {_CENTRE}|one {_CENTRE} to (?:the other|another)|(?:its|their|s|whose) {_CENTRE}",
        rf"(?<!in the ){_CENTRE}(?: points?)? of(?! {_SEVERAL}| {_PICTURE})",
        rf"(?:(?<=most )|(?<=pallet )|(?<=shelf )){_CENTRE}|(?:footprint|distribution|logistics) {_CENTRE}",
        rf"(?:robot|vehicle)(?: s)?(?: camera)?(?: s)? {_VIEW}",
        r"(?:by|in terms of|based on) (?:\w+ ){0,2}?distance|as far as|so far",
        r"(?:closest|nearest|near) (?:edge|point|boundary|border|corner|part|line|side)s?",
        r"counting(?= from)|(?:region|index) number|which case",
        r"or not|(?<=^is )not|(?<=^does )not",
    ],
    "order": [rf"(?:from )?(?:left to (?:the )?right|right to (?:the )?left)(?! (?:most|hand|{_NOUN}))"],
    "state empty": [
        rf"not {_NOW}(?:loaded|laden|busy|occupied|in use)|(?:not {_NOW}(?:{_BEARS}|have)|without) {_CARGO}",
        rf"(?:{_BEARS} )?no {_CARGO}|(?:{_BEARS} )?nothing|(?:load|cargo|pallet) free|free of {_CARGO}",
        r"empty|idle|idling|inactive|available|free|vacant|spare|bare",
        r"un(?:loaded|laden|occupied|used|burdened)",
    ],
    "state loaded": [rf"loaded|laden|busy|unavailable|occupied|{_BEARS} (?:a|an) (?:load|pallet)"],
    # The extreme on the side that is not named.
    "opposite": [
        rf"{_FARTHER}(?: away)? from the {SIDE}{_EDGE}|least far (?:to the )?{SIDE}",
        rf"(?<!no )(?:others?|rest|other two) (?:\w+ )?(?:on|to) its {SIDE}",
    ],
    "ends": [
        r"outermost|two (?:outer|extreme|end)|(?:either|each|both|opposite|two) (?:end|extreme)s?",
        r"left and right (?:ends|extremes|edges)",
    ],
    "middle": [
        rf"neither (?:\w+ ){{0,3}}?{SIDE}(?: ?most)? nor (?:\w+ ){{0,3}}?{SIDE}(?: ?most)?",
        rf"(?:{_CENTRE}|mid)(?: ?most)?|central(?:ly)?|cent(?:red|ered)",
        r"(?:in )?between the others?(?: two)?|in between(?= [,.?]|$)",
        rf"{_AFTER_BUFFER}between the {SIDE}(?: ?most)? and (?:the )?{SIDE}(?: ?most)?(?: ones?)?",
    ],
    "either": [
        rf"{SIDE}{_HAND} (?:\w+ )?or (?:\w+ ){{0,3}}?{SIDE}",
        r"(?:which|what) (?:\w+ )?(?:side|direction|way)",
    ],
    "extreme": [
        rf"{_NEARER} (?:to )?the {SIDE}(?:{_EDGE}|(?= [,.?]| of {_PICTURE}|$))",
        rf"(?:{_FARTHER}|most|more)(?: \w+)??{_TOWARDS} {SIDE}(?:wards?)?{_HAND}(?! most| {_NOUN})",
        rf"(?:far|extreme|outer|very|{_FARTHER}) {SIDE}{_HAND}|{SIDE} ?most{_HAND}",
    ],
    "side": [rf"{SIDE}(?:wards?|hand)?{_HAND}"],
    "rank": [r"second|third|fourth|fifth|2nd|3rd|4th|5th"],
    "kind transporter": [
        rf"(?:pallet |mobile |transport )?(?:transporter|robot|amr|agv|vehicle|carrier|cart)s?{_PLACE}",
        rf"(?:pallet )?(?:forklift|tugger|mover|trolley|shuttle|truck|jack|bot|hauler)s?{_PLACE}",
    ],
    "kind shelf": [rf"(?:pallet |storage )?(?:shel(?:f|fs|ves|ving)|rack(?:s|ing)?){_PLACE}|storage units?"],
    "kind buffer": [
        rf"(?:pallet )?(?:buffers?|staging){_PLACE}",
        r"(?:(?:holding|storage|floor|drop|drop off|marked|loading) )?(?:zone|area|bay|lane)s?",
    ],
    "kind pallet": [rf"(?:pallet|skid)s?(?: loads?)?{_PLACE}|unit loads?"],
    "distance asked": [
        r"how (?:far|close|near|distant|long|widely|remote|much f[au]rther)",
        rf"(?:how many|number of) {_METRES}",
        r"how (?:much|big|large|wide|great) (?:\w+ ){0,3}?(?:distance|space|room|gap|separ\w+|floor|ground)",
    ],
    "count asked": [r"how many|count|counting|tally|enumerate|headcount|how full"],
    "count of": [r"(?:number|quantity|amount|total|sum)(?= of)"],
    "count hinted": [
        r"total|quantity|occupancy|inventory|stock ?(?:level|check|take)|(?<=pallet )number|add up"
    ],
    "least nearest": [rf"(?:shortest|fewest|least|smallest|minim\w+|lowest) {_WAY}|least far|minimi[sz]\w+"],
    "least farthest": [rf"(?:longest|greatest|largest|maximum|biggest) {_WAY}"],
    "reach nearest": [
        rf"{_NEARER}|(?:next|adjacent|closet?)(?= to)|beside|alongside|near|neighbou?ring|adjoining",
        r"(?:most )?proxim\w+|least distant",
    ],
    "reach farthest": [rf"{_FARTHER}|most (?:distant|remote)|remotest"],
    "distance hinted": [
        rf"distances?|{_METRES}|gap|separat(?:ion|es?|ed|ing)|apart|spacing|spread|range|span|length",
        r"clearance|measure(?:ment)?|(?:space|room)(?= between)",
    ],
    # What is best to fetch is what is nearest.
    "fetch": [
        r"pick(?:s|ed|ing)? (?:\w+ )?up|pickup|picking",
        r"(?:collect|retriev|fetch|grab|access|assign|dispatch)\w*",
        r"best|optimal|ideal|(?:conveni|suit|effici|easi|quick|fast|soon|handi)\w+|reach|lift|serve",
        r"(?:go|go to|get to|take) (?:first|next)|as (?:short|little|few)",
        r"logical|appropriate|(?:priorit|prefer)\w+",
    ],
    "which": [rf"which|whichever|what(?= {_NOUN})"],
    "choose": [r"name|identify|pick|select|choose|point|indicate|find|locate|index|id|recommend|single out"],
    "camera": [r"camera|viewer|observer|lens|(?:(?<=to )|(?<=from ))(?:me|us|you|here)"],
    "versus": [r"(?:relative|with respect|in relation) to|(?:compared|in comparison) (?:to|with)|versus"],
    "thing": [r"ones?|(?:object|item|region|thing|candidate|option)s?"],
    # Meanings that no program has. An answer that passes over one of them is flagged.
    "unknown": [
        r"behind|in front of|tall(?:er|est)?|height|width|colou?r|(?:bigg|larg|small|heavi)(?:er|est)",
        r"fewest|fullest|emptiest|most(?= pallets)|outside|not|except|excluding",
    ],
}
