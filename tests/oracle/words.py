"""An analyzer's options: spellings, stems and compounds. Also what a query makes of its words."""

import unicodedata
from collections import Counter
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import regex
import Stemmer

from tests.oracle import analysis

MOST_PARTS = 60
JOINERS = "_.,@'-\u2018\u2019\u02bc\u2010\u2011\u2012\u2212\u058a\u05be\u066b\u066c＿．＠＇－﹣"
HALF_AND_FULL_SPACE = "\u200c "
ARABIC_SIGNS = r"(?<=.)[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4]+"
LETTER_VARIANTS = {
    "arabic": str.maketrans("آأإٱةھۀہۂەکىی", "ااااههههههكيي"),
    "persian": str.maketrans("آأإٱةھۀہۂەؤكئىيے", "ااااههههههوکیییی"),
}
PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}

DIGIT = r"[\p{N}--\p{Han}--\p{Thai}--\p{Lao}--\p{Khmer}--\p{Myanmar}]"
CUT = regex.compile(
    rf"(?V1)(?<={DIGIT}\p{{M}}*)(?!{DIGIT}|\p{{M}}|$)|(?<=[^\p{{M}}{DIGIT}]\p{{M}}*)(?={DIGIT})"
    r"|(?<=\p{Ll}\p{M}*)(?=[\p{Lu}\p{Lt}])|(?<=[\p{Lu}\p{Lt}]\p{M}*)(?=[\p{Lu}\p{Lt}]s?+\p{Ll})"
)


class Options(NamedTuple):
    language: str | None = None
    fold_accents: bool = False
    identifiers: bool = False


class Token(NamedTuple):
    start: int  # positions count parts
    end: int
    form: str
    kinds: frozenset  # of those in `_compounds`, and "bare" for the `C` of `C++`
    typed: str
    stems: tuple = ()


class Text:
    def __init__(self, tokens):
        self.tokens = tokens
        self.length = max((each.end for each in tokens), default=0)
        self.words = [each for each in tokens if "word" in each.kinds]
        self._counts = Counter(each.stems for each in tokens)
        self.stems = {stem for stems in self._counts for stem in stems}
        self._has_single_stems = all(len(stems) == 1 for stems in self._counts)

    def count(self, stems):
        if self._has_single_stems:
            return sum([self._counts.get((stem,), 0) for stem in stems])
        return sum(count for held, count in self._counts.items() if not stems.isdisjoint(held))

    def holds(self, phrase):
        """Whether some way of reading the phrase is a way of reading a stretch of this text."""
        return self.count_phrase(phrase) > 0

    def count_phrase(self, phrase):
        """At how many positions it ends."""
        if all(self.stems.isdisjoint(each.stems) for each in phrase.tokens if each.end == phrase.length):
            return 0
        reached = {(0, position) for position in range(self.length)}
        for wanted in phrase.tokens:
            if "bare" not in wanted.kinds and not self.stems.isdisjoint(wanted.stems):
                reached |= {
                    (wanted.end, token.end)
                    for token in self.tokens
                    if (wanted.start, token.start) in reached and set(wanted.stems) & set(token.stems)
                }
        return sum(position == phrase.length for position, _ in reached)


@cache
def analyzed(text, options, case_sensitive=False):
    tokens, position = [], 0
    for stretch in _stretches(text, options):
        for run in _runs(stretch, options):
            inner = _tokens(run, options, case_sensitive)
            tokens += [Token(position + start, position + end, *rest) for start, end, *rest in inner]
            position += inner[-1].end if inner else 0
    return Text(tokens)


def with_accents(form, options):
    word = analysis.unstemmed(form.replace("I", "ı") if options.language == "turkish" else form)
    if options.language in LETTER_VARIANTS:
        return regex.sub(ARABIC_SIGNS, "", word.translate(LETTER_VARIANTS[options.language]))
    return word


def without_accents(word, options):
    if not options.fold_accents:
        return word
    word = unicodedata.normalize("NFD", word)
    if options.language == "russian":
        word = word.replace("и\u0306", "й")
    word = regex.sub(r"([\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}])\p{M}+", r"\1", word)
    return unicodedata.normalize("NFKC", "".join(PLAIN.get(letter, letter) for letter in word))


def stems(form, options):
    word = with_accents(form, options)
    spellings = without_accents(word, options), word
    return tuple(dict.fromkeys(without_accents(_stem(each, options), options) for each in spellings))


def listed_words(listed, options):
    return {with_accents(each.form, options) for text in listed for each in _pieces(analyzed(text, options))}


def _pieces(text):
    return [each for each in text.tokens if each.kinds & {"word", "piece"}]


def without_stopwords(query, listed, options):
    """Return the tokens that a caller's list leaves, and those that are its words."""
    stopwords = listed_words(listed, options)
    stopped = [each for each in _pieces(query) if with_accents(each.form, options) in stopwords]
    emptied = {position for each in stopped for position in range(each.start, each.end)}
    kept = [each for each in query.tokens if set(range(each.start, each.end)) - emptied]
    return (kept, stopped) if kept else (query.tokens, [])


def united(tokens):
    """Tokens that share a stem are one term, named by its first. Return its stems, and each token's term."""
    groups = []
    for token in tokens:
        sharing = [group for group in groups if set(group) & set(token.stems)]
        if not sharing:
            groups.append(list(token.stems))
            continue
        sharing[0] += [*token.stems, *(stem for group in sharing[1:] for stem in group)]
        groups = [group for group in groups if group not in sharing[1:]]
    term_of = {token: group[0] for token in tokens for group in groups if token.stems[0] in group}
    return {group[0]: set(group) for group in groups}, term_of


def clause(word, term_of):
    """The sets of terms that satisfy a word."""
    inside = [each for each in term_of if word.start <= each.start and each.end <= word.end]
    pairs = [each for each in term_of if "pair" in each.kinds and each.start <= word.start < each.end]
    ways = [[word], *([each for each in inside if kind in each.kinds] for kind in ("piece", "run", "part"))]
    ways += [[pair] for pair in pairs]
    return tuple(dict.fromkeys(tuple(dict.fromkeys(map(term_of.get, way))) for way in ways if way))


def _stem(word, options):
    if not options.language or len(word) > 100 or (options.identifiers and regex.search(r"[\p{N}+#]", word)):
        return word
    stemmer = Stemmer.Stemmer(options.language)
    if options.language == "arabic":
        return (stemmer.stemWord(regex.sub("ه$", "ة", word)) or word).replace("ة", "ه")
    return stemmer.stemWord(word) or word


@cache
def _stretch_pattern(options):
    joining = JOINERS + "+#＋＃" if options.identifiers else ""
    letter = (
        rf"[\p{{L}}\p{{N}}{regex.escape(joining)}{HALF_AND_FULL_SPACE * (options.language == 'persian')}]"
    )
    return regex.compile(rf"{letter}(?:{letter}|\p{{M}})*")


def _stretches(text, options):
    """Words, with all that might join them."""
    half_space = "\u200c" if options.language == "persian" else ""
    text = half_space.join(map(analysis.visible, text.split("\u200c")))
    if options.language or options.fold_accents:
        text = text.replace("\u02bb", "").replace("\u02bc", "\u2019")
    if options.language in LETTER_VARIANTS:
        text = text.replace("\u0640", "")
    return _stretch_pattern(options).findall(text)


@cache
def _runs(stretch, options):
    stretch = unicodedata.normalize("NFKC", stretch)
    if options.language or options.fold_accents:
        stretch = "".join(str(unicodedata.decimal(each, each)) for each in stretch)
    return analysis.runs(stretch)


@cache
def _tokens(run, options, case_sensitive):
    tokens = [Token(0, 1, run, frozenset(("part", "run", "piece", "word")), run)]
    if options.identifiers or options.language == "persian":
        tokens = _compounds(run, options)
    return [
        each._replace(stems=(each.form,) if case_sensitive else stems(each.form, options)) for each in tokens
    ]


def _compounds(run, options):
    """Each kind of token is a pattern over the gaps between the parts."""
    letter = r"[\p{L}\p{N}--\u02bc]" if options.identifiers else r"[\p{L}\p{N}]"
    spans = []
    for piece in regex.finditer(rf"(?V1){letter}(?:{letter}|\p{{M}})*", run):
        cuts = [piece.start() + cut.start() for cut in CUT.finditer(piece[0]) if options.identifiers]
        spans += pairwise([piece.start(), *(cuts if len(cuts) < MOST_PARTS else []), piece.end()])
    gaps = "".join(_gap(run, end, start, options) for (_, end), (start, _) in pairwise(spans))

    def groups(joining):
        """The first and last part of each longest stretch whose gaps are all among these."""
        numbers = range(len(spans))
        grouped = groupby(numbers, key=lambda part: sum(gap not in joining for gap in gaps[:part]))
        return [(members[0], members[-1]) for members in (list(group) for _, group in grouped)]

    patterns = {"part": "", "run": "A", "piece": "A1", "snake": "A1_", "number": ".,", "word": "A1_.,-"}
    found = {kind: groups(joining) for kind, joining in patterns.items()}
    found["pair"] = [(one[0], other[1]) for one, other in pairwise(found["word"]) if gaps[one[1]] == " "]

    tokens = []
    for first, last in sorted(set().union(*found.values()), key=lambda both: (both[0], -both[1])):
        if last - first >= MOST_PARTS:
            continue
        start, end = spans[first][0], spans[last][1]
        form = run[start : spans[first][1]]
        for part in range(first + 1, last + 1):
            form += "." * (gaps[part - 1] == ".") + run[slice(*spans[part])]
        kinds = frozenset(kind for kind in found if (first, last) in found[kind])
        token = Token(first, last + 1, form, kinds, run[start:end])
        suffix = regex.compile(rf"(?V1)(?<!{DIGIT}\p{{M}}*)(\+\+|#)(?!{letter}{{3}})").match(run, end)
        if suffix:
            tokens.append(token._replace(form=form + suffix[0], typed=token.typed + suffix[0]))
        tokens.append(token._replace(kinds=frozenset(["bare"])) if suffix else token)
    return tokens


def _gap(run, end, start, options):
    """One character for what lies between two parts. `/` is for those that are not joined."""
    gap = run[end:start]
    before, after = regex.sub(r"\p{M}", "", run[:end])[-1], run[start]
    digits = [bool(regex.match(f"(?V1){DIGIT}", each)) for each in (before, after)]
    if not gap:
        return "1" if any(digits) else "A"
    if options.language == "persian":
        if set(gap) == {" "} and regex.match(r"(?V1)[\p{L}&&\p{Arabic}]{2}", before + after):
            return " "
        gap = gap.replace("\u200c", "_")
    if set(gap) == {"_"}:
        return "_"
    if not options.identifiers or len(gap) > 1 or gap not in JOINERS:
        return "/"
    if gap in ",\u066c":
        is_group = regex.match(rf"(?V1){DIGIT}{{3}}(?!{DIGIT})|{DIGIT}{{2}}[,\u066c]{DIGIT}", run[start:])
        return "/" if not all(digits) else "," if is_group else "."
    return "." if gap in ".\u066b" and all(digits) else "-"
