import unicodedata
from itertools import groupby, pairwise

import regex
import Stemmer

CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]")
UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def visible(text):
    return regex.sub("[\u00ad\u200c\u200d\u2060\ufeff]", "", text)


def forms(text):
    result = []
    for word in regex.findall(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*", visible(text)):
        characters = regex.findall(r".\p{M}*", unicodedata.normalize("NFKC", word))
        for script, run in groupby(characters, key=_script):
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


def term(form, case_sensitive=False, language=None):
    if case_sensitive:
        return form
    return Stemmer.Stemmer(language).stemWord(unstemmed(form)) if language else unstemmed(form)


def terms(text, case_sensitive=False, language=None):
    return [term(form, case_sensitive, language) for form in forms(text)]


def is_pair(term):
    return len(CJK.findall(term)) == 2


def _script(character):
    if not regex.match(r"[\p{L}\p{N}]", character):
        return "other"
    return "cjk" if CJK.match(character) else "unspaced" if UNSPACED.match(character) else "other"
