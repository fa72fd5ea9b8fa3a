"""CrossNER's label sets, with the plain names of the labels that it runs together."""

_PLAIN_NAMES = {
    "academicjournal": "academic journal",
    "astronomicalobject": "astronomical object",
    "chemicalcompound": "chemical compound",
    "chemicalelement": "chemical element",
    "literarygenre": "literary genre",
    "metrics": "metric",
    "misc": "miscellaneous",
    "musicalartist": "musical artist",
    "musicalinstrument": "musical instrument",
    "musicgenre": "music genre",
    "organisation": "organization",
    "politicalparty": "political party",
    "programlang": "programming language",
}
_COMMON = "country location misc organisation person"
_OWN_LABELS = {
    "ai": "algorithm conference field metrics product programlang researcher task university",
    "literature": "award book event literarygenre magazine poem writer",
    "music": "album award band event musicalartist musicalinstrument musicgenre song",
    "politics": "election event politicalparty politician",
    "science": "academicjournal astronomicalobject award chemicalcompound chemicalelement "
    "discipline enzyme event protein scientist theory university",
}


def plain_name(label: str) -> str:
    return _PLAIN_NAMES.get(label, label)


# Each domain's labels as CrossNER spells them, with their plain names.
CROSSNER_DOMAINS = {
    domain: {label: plain_name(label) for label in sorted(f"{own} {_COMMON}".split())}
    for domain, own in _OWN_LABELS.items()
}
