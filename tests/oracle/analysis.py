"""The default analyzer. `words.py` adds its options."""

import unicodedata
from itertools import groupby, pairwise

import regex

CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]")
UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def visible(text):
    return regex.sub("[\u00ad\u200c\u200d\u2060\ufeff]", "", text)


def forms(text):
    words = regex.findall(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*", visible(text))
    return [form for word in words for form in runs(unicodedata.normalize("NFKC", word))]


def runs(word):
    """Scripts without spaces give characters and pairs. Whatever lies between them stays together."""
    result = []
    for script, run in groupby(regex.findall(r".\p{M}*", word), key=_script):
        run = list(run)
        pairs = [first + second for first, second in pairwise(run)]
        if script == "cjk":
            result += [run[0], *(piece for both in zip(pairs, run[1:], strict=True) for piece in both)]
        elif script == "unspaced":
            result += pairs or run
        else:
            result.append("".join(run))
    return result


def unstemmed(form):
    return unicodedata.normalize("NFKC", form.casefold().replace("i\u0307", "i"))


def terms(text, case_sensitive=False):
    return forms(text) if case_sensitive else list(map(unstemmed, forms(text)))


def is_pair(term):
    return len(CJK.findall(term)) == 2


def _script(character):
    if not regex.match(r"[\p{L}\p{N}]", character):
        return "other"
    return "cjk" if CJK.match(character) else "unspaced" if UNSPACED.match(character) else "other"
