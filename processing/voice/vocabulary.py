"""The English words by which speech and its speakers are recognised."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _forms(verbs: str) -> frozenset[str]:
    """The regular forms. Those that are no words do no harm."""
    forms = set()
    for verb in verbs.split():
        stem = verb.removesuffix("e")
        forms |= {verb, f"{verb}s", f"{stem}es", f"{stem}ed", f"{stem}ing"}
        if verb.endswith("y"):
            forms |= {f"{verb[:-1]}ies", f"{verb[:-1]}ied"}
    return frozenset(forms)


# What follows these is someone's words, with or without "that".
SAYING = _forms(
    """say tell argue claim insist warn allege assert contend declare proclaim complain tweet
    acknowledge admit concede testify predict suggest believe think suspect vow pledge promise
    threaten urge deny boast joke quip lament opine reiterate imply insinuate speculate assure
    announce swear brag recommend"""
) | _words("said told thought admitted admitting quipped bragged bragging swore")
# These report only before a clause or a quotation, or after the words: "It failed, he added."
TAGS = _forms(
    """add note explain write report state reply respond answer continue conclude recall remark
    observe stress emphasize emphasise maintain counter charge confirm indicate reveal disclose
    estimate caution agree ask wonder shout yell scream chant exclaim retort comment advise fume
    clarify"""
) | _words("wrote written")
# These are too often something else to be trusted anywhere but before a clause or a quotation.
BEFORE_CLAUSE = (
    TAGS
    | _forms(
        """question fear worry hope expect feel doubt find show rule signal hint post point demand
        propose inform remind repeat read hear decide determine realize mention protest"""
    )
    | _words("felt found shown heard")
)
# These pass on someone's verdict or demand: "He called them traitors."
JUDGING = _forms(
    """accuse blame criticize criticise denounce condemn describe characterize characterise
    portray depict liken dismiss deride decry mock praise hail tout lambaste blast slam brand
    label dub chide chastise castigate berate ridicule disparage rebuke assail bash laud applaud
    cite demand implore plead"""
) | _words("slammed slamming dubbed dubbing labelled")
CALLING = _forms("call")
# These report only with one of the given words soon after them.
WITH_PARTICLE = {
    form: _words(particles)
    for forms, particles in (
        (_forms("refer") | _words("referred referring"), "as"),
        (_forms("see view paint cast frame regard defend attack reject") | {"saw"}, "as"),
        (_forms("rail lash"), "against at"),
        (_forms("ask"), "to"),
        (_forms("make") | {"made"}, "clear"),
        (_forms("speak talk") | {"spoke"}, "about"),
        (_forms("express voice"), "concern concerns doubt doubts support outrage hope frustration"),
    )
    for form in forms
}
# With one of the given words as their object, these are deeds: "They declared war on us."
DEEDS = {
    form: _words(objects)
    for verb, objects in (("declare", "war bankruptcy independence"), ("threaten", "our"))
    for form in _forms(verb)
}
# Before "that", these name words that are reported: "his claim that it was rigged".
SPEECH_NOUNS = _forms(
    """claim allegation accusation assertion argument suggestion statement warning complaint
    charge belief fear concern worry report promise insistence contention remark comment
    announcement speculation rumor rumour criticism demand threat declaration prediction"""
)

# What these say is their owner's: "Smith's letter says".
WRITINGS = _words("statement letter speech tweet post email memo essay column book testimony")

DETERMINERS = _words("a an the his her their its our your my this these those such no any every")
PREPOSITIONS = _words(
    """of in on at for with from by about against during via over into under between through
    after before without among"""
)
BE = _words("is are was were be been being")
AUXILIARIES = BE | _words(
    """has have had do does did will would can could should may might must won't can't cannot
    isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't wouldn't couldn't
    shouldn't"""
)
NEGATIONS = _words("not never don't doesn't didn't won't wouldn't can't cannot couldn't")
ADVERBS = _words(
    """also later then now once again even still often long just already further first earlier
    instead however always since both all himself herself themselves sometimes"""
)
NO_ADVERBS = _words("ally assembly bully daily early family july monthly rally reply weekly")
WRITER_OR_READER = _words("i we you i'm i've i'd i'll we're we've we'd we'll you're you'd let's")
SUBJECTS = _words(
    """he she it they we i you there he's she's it's they're he'd she'd they'd he'll she'll
    they'll they've there's that's"""
)
CLAUSE_OPENERS = _words("that whether if why how what when where who")
SUBORDINATORS = _words(
    "while although though when after before if because since as despite whereas by in asked"
)
TIMES = _words(
    """monday tuesday wednesday thursday friday saturday sunday today yesterday tonight january
    february march april may june july august september october november december morning
    afternoon evening night week weekend month year last late early"""
)

MALE_TITLES = _words("mr sir lord king prince pope father fr congressman spokesman chairman")
FEMALE_TITLES = _words(
    "mrs ms miss lady dame queen princess sister congresswoman spokeswoman chairwoman"
)
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | _words(
        """president president-elect senator sen sens rep reps representative gov governor mayor
        secretary minister chancellor premier speaker leader whip chair director chief ceo
        officer general gen adm admiral col lt sgt capt maj judge justice attorney counsel
        prosecutor sheriff commissioner ambassador administrator adviser advisor dr prof
        professor rev reverend pastor bishop archbishop cardinal rabbi imam ayatollah staff
        state democrat republican editor correspondent agent founder manager superintendent"""
    )
)
NAME_PARTICLES = _words("de del della der di du la le van von bin ibn al el")
# A name with one of these is not a person's.
INSTITUTIONS = _words(
    """house senate congress court department committee party university college institute
    center centre council agency administration association foundation union times post news
    journal press states nations bureau office service commission group company inc corp
    church police ministry government network report magazine tribune new north south city"""
)
# Capitalised at the start of a sentence, these are still no names.
COMMON_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | AUXILIARIES
    | ADVERBS
    | WRITER_OR_READER
    | SUBJECTS
    | CLAUSE_OPENERS
    | SUBORDINATORS
    | TIMES
    | _words(
        """and but or yet so some few many most several other others another one two three four five
        officials critics experts analysts supporters opponents advocates activists authorities
        police prosecutors investigators researchers scientists sources people lawmakers aides
        witnesses residents protesters economists lawyers reports polls studies meanwhile
        only according former speaking indeed here nobody everyone someone not"""
    )
)

MALE_NAMES = _words(
    """aaron adam ahmed al alan albert alexander ali andrew andy anthony antonio arthur barack
    barry bashar ben benjamin bernard bernie bill billy bob bobby boris brad brett brian bruce
    bryan carl carlos charles charlie chris christopher chuck craig dan daniel dave david dennis
    dick don donald doug douglas ed edward emmanuel eric evan francis frank fred gary gavin
    geoffrey george gerald glenn gordon greg gregory harry hassan henry howard ian jack jacob
    jake james jared jason jay jeb jeff jeffrey jeremy jerry jim jimmy joe joel john jon jonathan
    jose joseph josh joshua juan julian justin keith ken kenneth kevin kyle larry lawrence louis
    luis marc marco mark martin matt matthew michael mick mike mitch mitt mohammad mohammed nathan
    neil newt nicholas nick patrick paul pete peter phil philip ralph rand ray raymond richard
    rick rob robert rod roger ron ronald roy rudy ryan sam samuel scott sean seth simon stephen
    steve steven ted thomas tim timothy todd tom tony tucker victor vladimir walter wayne william"""
)
FEMALE_NAMES = _words(
    """abigail alexandra alexandria alice alison allison amanda amber amy ana andrea angela ann
    anna anne ashley barbara beth betsy betty brenda carly carol caroline carolyn carrie catherine
    cathy chelsea cheryl christina christine cindy claire cynthia dana debbie deborah debra diana
    diane dianne donna elaine elena elizabeth ellen emily emma erica erin fatima gina gloria
    hannah heather heidi helen hillary ilhan ivanka jan jane janet jeanne jen jennifer jenny
    jessica jill joan joanne joyce judith judy julia julie kamala karen kate katherine kathleen
    kathryn kathy katie kellyanne kimberly kirsten kristen laura lauren leslie linda lisa liz
    lois loretta lori lynn maggie margaret maria marie marsha martha mary maxine megan meghan
    megyn melania melinda melissa michele michelle molly monica nancy natalie nicole nikki nina
    olivia pam pamela patricia patty paula rachel rebecca ruth sally samantha sandra sara sarah
    sharon sonia sophie stacey stephanie sue susan tammy teresa theresa tina valerie victoria
    wendy"""
)
