"""Which stretches of a query are members of `synonyms`, and what their groups count."""

from typing import NamedTuple


class Group(NamedTuple):
    name: str
    members: list  # as given
    stems: set  # of the members that are one token
    phrases: dict  # the other members, analysed
    typed_stems: set


def runs(query, groups, analyzed, stopped):
    """Start, end and group of the longest member at each place. `stopped` are the stop words' positions."""
    members = [(number, text) for number, group in enumerate(groups) for text in group]
    places, met_by_name, start = [], {}, 0
    while start < query.length:
        ends = [max(_ends(query, start, analyzed(text)), default=0) for _, text in members]
        end = max(ends, default=0)
        if not end or (end == start + 1 and start in stopped):
            start += 1
            continue
        met = [index for index, its_end in enumerate(ends) if its_end == end]
        name = _group(met, members, analyzed).name
        met_by_name.setdefault(name, []).extend(met)
        places.append((start, end, name))
        start = end
    first_met = {}
    for start, end, name in places:
        group = _group(met_by_name[name], members, analyzed)
        yield start, end, first_met.setdefault((frozenset(group.stems), *group.phrases), group)


def _tokens(text):
    return [each for each in text.tokens if "bare" not in each.kinds]


def _readings(member):
    wholes = []
    for token in _tokens(member):
        if token.start == (wholes[-1].end if wholes else 0):
            wholes.append(token)
    return [wholes, [each for each in _tokens(member) if each.end == each.start + 1]] if wholes else []


def _ends(query, start, member):
    for reading in _readings(member):
        reached = {start}
        for wanted in reading:
            reached = {
                each.end
                for each in _tokens(query)
                if each.start in reached and {*each.stems} & {*wanted.stems}
            }
        yield from reached


def _group(met, members, analyzed):
    numbers = {members[index][0] for index in met}
    texts = {index: text for index, (number, text) in enumerate(members) if number in numbers}
    stems, phrases, seen = set(), {}, set()
    for index in sorted(texts, key=lambda each: -len(_tokens(analyzed(texts[each])))):
        member = analyzed(texts[index])
        readings = {tuple(token.stems[0] for token in reading) for reading in _readings(member)}
        if readings and not readings & seen:
            if len(_tokens(member)) == 1:
                stems.update(_tokens(member)[0].stems)
            else:
                phrases[index] = member
                seen |= readings
    typed = _tokens(analyzed(texts[min(met)]))
    name = typed[0].stems[0] if len(typed) == 1 else texts[min(met)]
    typed_stems = {stem for token in typed for stem in token.stems}
    return Group(name, list(dict.fromkeys(texts.values())), stems, phrases, typed_stems)
