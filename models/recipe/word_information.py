"""Write the word information values of `mbsp compress`, from NLTK's copy of MASC.

Run: python -m models.recipe.word_information > mbsp/apps/compress/word_information.tsv
"""

import math
from collections import Counter

from nltk.corpus import masc_tagged

WORDS = 1000

if __name__ == "__main__":
    counts: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    for name in masc_tagged.fileids():
        words = [word.lower() for word in masc_tagged.words(name) if word.replace("'", "").isalpha()]
        counts.update(words)
        texts.update(set(words))
    print("# -log2 of each word's share of MASC, the Manually Annotated Sub-Corpus (Ide et al. 2008)")
    # The words in most texts, since one long text can make a name frequent.
    for word in sorted(sorted(texts, key=lambda word: (-texts[word], word))[:WORDS]):
        print(f"{word}\t{math.log2(counts.total() / counts[word]):.1f}")
