"""Repair a word by comparing it with every word that the documents hold."""

import regex

from tests.oracle import analysis, words


def distance(one, other):
    """Optimal string alignment."""
    table = [[max(i, j) for j in range(len(other) + 1)] for i in range(len(one) + 1)]
    for i, a in enumerate(one, 1):
        for j, b in enumerate(other, 1):
            table[i][j] = min(table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (a != b))
            if i > 1 and j > 1 and a == other[j - 2] and b == one[i - 2]:
                table[i][j] = min(table[i][j], table[i - 2][j - 2] + 1)
    return table[-1][-1]


def folded(token, options):
    return words.without_accents(words.with_accents(token.form, options), options)


def is_repairable(word):
    has_spaces = not (analysis.CJK.search(word) or analysis.UNSPACED.search(word))
    return has_spaces and regex.fullmatch(r"[\p{L}\p{M}]{4,100}", word)


def is_piece_with_digit(token):
    return "piece" in token.kinds and regex.search(r"\p{N}", token.form)


def guesses(word, held, stopwords, df, options):
    """The name, stems and share of each repair, or None. `held` are tokens, and `df` counts some stems."""
    spelt = {token: folded(token, options) for token in held}
    distances = {each: distance(word, each) for each in set(spelt.values())}
    least = min(distances.values(), default=3)
    if least <= (2 if len(word) >= 8 else 1):
        nearest = [token for token in held if distances[spelt[token]] == least]
    else:
        nearest = [token for token in held if spelt[token].startswith(word)]
    if not nearest:
        return None
    stems, term_of = words.united(sorted(nearest, key=lambda token: token.stems))
    stopped = {term_of[token] for token in nearest if spelt[token] in stopwords}
    best = sorted(stems, key=lambda term: (-df(stems[term]), term))[:3]
    dfs = {term: df(stems[term]) for term in best if term not in stopped}
    return [(term, stems[term], count / sum(dfs.values())) for term, count in dfs.items()]
