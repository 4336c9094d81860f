TAG_CLASSES: list[str]
WORD_CLASSES: list[str]
LEMMA_CLASSES: list[str]
