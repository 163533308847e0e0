"""Make different spellings of a word equal. Each function takes many words at once, as lines."""

import re
import unicodedata
from functools import partial

import regex

_nfkc = partial(unicodedata.normalize, "NFKC")

# One word that needs normalising sends its whole string down a far slower path, but a call for each word is
# slow too. So lines are normalised about 256 characters at a time. No result depends on the number.
_SOME_LINES = re.compile(r"(?s).{1,256}[^\n]*\n?")

_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}])\p{M}+")
# Unicode gives these letters no decomposition, but people leave out their strokes as they do accents.
_PLAIN_LETTERS = {"o": "ø", "l": "ł", "d": "đð", "h": "ħ", "i": "ı", "ae": "æ", "oe": "œ", "th": "þ"}

_OTHER_DIGIT = re.compile(r"[^\D0-9]")

# Short vowels, and the other signs that Arabic script sets above and below a letter.
_ARABIC_SIGNS = re.compile(r"(?<=.)[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4]+")
_ALEFS = "\u0622\u0623\u0625\u0671"  # with madda, hamza or wasla
_HEHS = "\u0629\u06be\u06c0\u06c1\u06c2\u06d5"  # teh marbuta, and the hehs of Persian and Urdu keyboards
# Each letter, with the variants that people type for it. Arabic and Persian have their own kaf and yeh.
_LETTER_VARIANTS = {
    "arabic": {"\u0627": _ALEFS, "\u0647": _HEHS, "\u0643": "\u06a9", "\u064a": "\u0649\u06cc"},
    "persian": {
        "\u0627": _ALEFS,
        "\u0647": _HEHS,
        "\u0648": "\u0624",
        "\u06a9": "\u0643",
        "\u06cc": "\u0626\u0649\u064a\u06d2",
    },
}
ARABIC_SCRIPT_LANGUAGES = tuple(_LETTER_VARIANTS)


def normalize(lines: str) -> str:
    return lines if lines.isascii() else "".join(map(_nfkc, _SOME_LINES.findall(lines)))


def fold_digits(lines: str) -> str:
    return lines if lines.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), lines)


def fold_case(lines: str, language: str | None) -> str:
    if language == "turkish":
        lines = lines.replace("I", "ı")
    # `İ` folds to `i` and a combining dot, and folding can leave other letters decomposed.
    return normalize(lines.casefold().replace("i\u0307", "i"))


def fold_letter_variants(lines: str, language: str) -> str:
    """The language is one of ARABIC_SCRIPT_LANGUAGES."""
    return _ARABIC_SIGNS.sub("", _replaced(lines, _LETTER_VARIANTS[language]))


def fold_accents(lines: str, language: str | None) -> str:
    if lines.isascii():
        return lines
    decomposed = unicodedata.normalize("NFD", lines)
    if language == "russian":
        # This is a separate letter, which many of the stemmer's endings contain.
        decomposed = decomposed.replace("и\u0306", "й")
    return normalize(_replaced(_ACCENTS.sub("", decomposed), _PLAIN_LETTERS))


def _replaced(lines: str, variants_by_letter: dict[str, str]) -> str:
    """For a few letters, this is many times as fast as `str.translate`."""
    for letter, variants in variants_by_letter.items():
        for variant in variants:
            lines = lines.replace(variant, letter)
    return lines
