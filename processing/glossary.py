"""PTC's fourteen techniques in plain words. The examples are invented."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    """What a reader needs in order to judge a span."""

    name: str
    definition: str
    example: str


# Commonest in PTC first, which is the order in which pages hand out colours.
GLOSSARY = {
    "Loaded_Language": Entry(
        "Loaded language",
        "Emotional words, chosen to make you feel something before you have weighed the facts.",
        "The ministry rammed its monstrous scheme through.",
    ),
    "Name_Calling,Labeling": Entry(
        "Name calling",
        "A label that tells you to despise, fear or admire a person or a group.",
        "The clowns at city hall have spoken.",
    ),
    "Repetition": Entry(
        "Repetition",
        "The same words again and again, until they feel true because they are familiar.",
        "It is a rigged deal. It was always a rigged deal. A rigged deal!",
    ),
    "Doubt": Entry(
        "Doubt",
        "Hinting that someone cannot be trusted, instead of showing that they are wrong.",
        "What else is the inspector not telling us?",
    ),
    "Exaggeration,Minimisation": Entry(
        "Exaggeration or minimisation",
        "Making something seem far bigger, or far smaller, than it is.",
        "No city has ever suffered as ours has under these parking fees.",
    ),
    "Appeal_to_fear-prejudice": Entry(
        "Appeal to fear or prejudice",
        "Winning support by stirring up dread of the alternative, or bias against a group.",
        "Let them move in, and you will never sleep safely again.",
    ),
    "Flag-Waving": Entry(
        "Flag-waving",
        "Presenting an idea as a matter of loyalty to a nation or another group.",
        "Anyone who loves this country will back the bill.",
    ),
    "Causal_Oversimplification": Entry(
        "Oversimplified cause",
        "Blaming one cause or one scapegoat for something that has many causes.",
        "The shops are closing for one reason: the cycle lane.",
    ),
    "Appeal_to_Authority": Entry(
        "Appeal to authority",
        "Treating a claim as settled because someone important said it, with no other evidence.",
        "A famous surgeon says the tax will work, so it will.",
    ),
    "Slogans": Entry(
        "Slogan",
        "A short, catchy phrase that stands in for an argument.",
        "Our river, our rules!",
    ),
    "Whataboutism,Straw_Men,Red_Herring": Entry(
        "Diversion",
        "Dodging the point: accusing the critic (whataboutism), attacking something they never "
        "said (a straw man) or changing the subject (a red herring).",
        "You ask about my expenses, but what about the last mayor's?",
    ),
    "Black-and-White_Fallacy": Entry(
        "Black-and-white fallacy",
        "Offering only two choices, or only one, when there are more.",
        "Either we build the dam or this valley dies.",
    ),
    "Thought-terminating_Cliches": Entry(
        "Thought-ending cliché",
        "A stock phrase that shuts the discussion down.",
        "Rules are rules, and that is that.",
    ),
    "Bandwagon,Reductio_ad_hitlerum": Entry(
        "Bandwagon or guilt by association",
        "Judging an idea by its supporters: right because everyone backs it, or wrong because "
        "hated people do.",
        "Every other town has signed up, so we must too.",
    ),
}
