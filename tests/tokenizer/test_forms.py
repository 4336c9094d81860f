import random
import unicodedata

import pytest

from mbsp.data.strings import Strings
from mbsp.lang.profile import english_profile
from mbsp.tokenizer import forms_of


def forms(words, profile):
    strings = Strings.of(words)
    return list(Strings(*forms_of(profile).of(strings.chars, strings.offsets)))


def test_forms_are_composed_as_python_composes_them():
    rng = random.Random(0)
    characters = (
        "aeA’é\u0301\u0323\u0327\u0344\u212b\u1100\u1161\u11a8가\u0915\u093c\u0958\u09c7\u09be\u0f73ﬁ\ud800"
    )
    words = ["".join(rng.choices(characters, k=rng.randrange(7))) for _ in range(5000)]
    words += [chr(code) for code in range(0x3000)] + ["e" + "\u0301\u0323" * 300]
    assert forms(words, {}) == [unicodedata.normalize("NFC", word).replace("’", "'") for word in words]


def test_a_long_run_of_marks():
    count = 100_000
    assert forms(["e" + "\u0301\u0323" * count], {}) == ["ẹ" + "\u0323" * (count - 1) + "\u0301" * count]


@pytest.mark.parametrize(
    ("word", "form"),
    [
        ("oﬃce", "office"),
        ("co\xadop\xaderate", "cooperate"),
        ("\xad", "\xad"),
        ("e\u2011mail", "e-mail"),
        ("treat-\nment", "treatment"),
        ("TREAT- \r\n MENT", "TREATMENT"),
        ("ef\xad\nﬁcient", "efficient"),
        ("un-\nknown", "unknown"),
        ("Well-\nmade", "Well-made"),
        ("evidence-\nbased", "evidence-based"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("DNA-\nbinding", "DNA-binding"),
        ("COVID-\n19", "COVID-19"),
        ("New York", "New York"),
    ],
)
def test_typeset_words_get_their_plain_form(word, form):
    assert forms([word], english_profile()) == [form]


def test_too_long_a_respelling_is_refused():
    with pytest.raises(ValueError, match="may respell"):
        forms_of({"tokens": {"respellings": {"ß": "sssss"}}})
