import pytest

from mbsp import InputError
from mbsp.corpus.wordlists import read_terms


def terms(tmp_path, text, kind=None):
    (tmp_path / "terms.csv").write_text(text)
    return [row[:2] for row in read_terms(tmp_path / "terms.csv", "utf-8", kind)]


@pytest.mark.parametrize(
    "header", ["Drug name,Category", "gene_symbol,Entity type", "Drug,Class", "TERM,TYPE"]
)
def test_a_header_in_the_users_words_is_no_term(tmp_path, header):
    assert terms(tmp_path, f"{header}\naspirin,DRUG\n") == [("aspirin", "DRUG")]


def test_a_list_of_terms_alone_may_have_a_heading(tmp_path):
    assert terms(tmp_path, "Drug name\naspirin\n", "DRUG") == [("aspirin", "DRUG")]


def test_a_term_that_sounds_like_a_heading_stays(tmp_path):
    assert len(terms(tmp_path, "brand name,CONCEPT\nlogo,CONCEPT\n")) == 2


def test_a_first_row_unlike_the_others_is_asked_about(tmp_path):
    with pytest.raises(InputError, match="a header\\?"):
        terms(tmp_path, "Middel,Soort\naspirin,DRUG\n")
