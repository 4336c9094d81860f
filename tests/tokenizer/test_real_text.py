"""What papers, court opinions, manuals and text from PDF files ask of the rules."""

from itertools import pairwise

import pytest

from mbsp.tokenizer import splitter_of, tokenize

# Each line is one text, with " | " for the space between two sentences.
SENTENCES = """
The dose was halved.7 | Side effects fell.
It spreads by air.3,4,9 | Masks help.
It spreads by air.12–14 | Masks help.
Few survive it.² | Others doubt this.
Few survive it.¹,² | Others doubt this.
It is caused by HIV.5 | Drugs exist.
He called it "a farce."12 | Nobody laughed.
It rose (by 5%).8 | Prices followed.
The war ended in 1945.3 | The army left.
The tower fell.[note 1] | Nobody was hurt.
The tower fell.[1][2] | Nobody was hurt.
The tower fell.[1, 4–6] | Nobody was hurt.
The tower fell.[3]:45 | Nobody was hurt.
The tower fell.[who?] | Nobody was hurt.
The tower fell.[^1] | Nobody was hurt.
The tower fell. [citation needed] | Nobody was hurt.
The tower fell.(3) | Nobody was hurt.
The tower fell.† | Nobody was hurt.
The tower fell.* | Nobody was hurt.
The tower fell. | [T]he town did not.
The tower fell. | [Laughter] Nobody was hurt.
It is <b>gone.</b> | We left.
Link libc.so.6 First and H.264 Video later.
We ship Python 3.11 Today.
It lacks vitamin C. | Sailors fell ill.
We switched to plan B. | Nobody minded.
See Appendix A. | Results follow.
She got an A. | Parents cheered.
We met J. Smith and author K. Lee there.
It was written by A. Young in May.
At 6 a.m. Mr. Ito opens the shop.
By 5 p.m. I was home.
We shut at 7 p.m. | Dr. Obi stays on.
He joined Acme Inc. | Shares fell.
He met Acme Inc. Chief Executive Ann Lee.
They sell it in the U.S. | Consumers love it.
They sell it to the U.S. Army.
See Fed. R. Civ. P. 12(b)(6). | It applies.
See Roe v. Doe, 55 F.3d 12, 14 (9th Cir. 1995). | We agree.
See 134 S. Ct. 2473, 189 L. Ed. 2d 430 (2014). | We agree.
It is barred by 42 U.S.C. § 1983 and Tex. Penal Code Ann. § 22.01 alike.
It violates U.S. Const. amend. XIV, § 1.
It violates Cal. Penal Code § 187.
It violates Art. III of the treaty.
See N.Y. Gen. Bus. Law § 349 and Mass. Gen. Laws ch. 93A.
See 98 Harv. L. Rev. 1 and 76 Fed. Reg. 4821.
Id. at 55. | The court agreed.
It appeared in Phys. Rev. Lett. 12 and J. Biol. Chem. 44.
I thanked Ann. | Bob left.
They blame the Fed. | Markets fell.
I went to Mass. | Dr. Li did not.
1.) Open it. | 2.) Shut it.
A.) Open it. | B.) Shut it.
1. Open the lid | 2. Fill it
1) eggs | 2) milk | 3) tea
a) Red wine | b) White wine
1. Go to step 2. | Then stop.
We need two things: 1. eggs and 2. milk.
Bring: | • eggs | • milk
### 3.1. Getting started
> 1. Open it.
- 1. Open it.
**2.** Shut it.
__1. Open it.__ | __2. Shut it.__
Step 1. Open it. | Step 2. Shut it.
Figure 3. Growth by year.
Ask the dept. mgr. about the mtg. on Friday.
Add 2 fl. oz. of milk.
We found Bacillus sp. in Rm. 4, Bldg. C.
The max. load is approx. 5 tons.
Send the rcpt. to us.
Use x != y here.
The veg. curry is 5 in. wide.
It fell off the cage. | and so it broke.
The vaccine worked.12, 13 | Two trials agreed.
The vaccine worked.<sup>3</sup> | Two trials agreed.
The vaccine worked.⁽¹⁾ | Two trials agreed.
It causes COVID-19.4 | Later work agreed.
It is written in R. | Users like it.
The head of Procter & Gamble, A. G. Lafley, left.
See Acme Mut. Ins. Co. v. Dep't of Transp., 5 Wn. App. 2d 1.
It falls under s. 12 of the Act.
"""

# Each of these is one token.
TOKENS = r"""
.NET .Net ASP.NET C# F# C++ C++17 g++ Notepad++ CD8+ CD8− CD4+/CD25+ CD4+CD25+ Na+/K+-ATPase Mg2+ Ca²⁺
Cl− LGBTQ+ ~/.bashrc ./configure ../lib/a.so /usr/local/bin/ /Users/jo/a.txt C:\Users\jo\a.txt
\\host\share src/.git *.csv --dry-run -v -rf $HOME std::vector main() os.path.join() __init__ __init__.py
_private_name self._cache Ctrl+C localhost:8080 2021-03-15 04/17/2019 28-Feb-2026 15.03.2021
2021-03-15T10:30:00Z 1990s 5G 4K 3D 2nd km² B.1.1.7 p53-/- 5'-UTR col·lecció 3·5 ﬁeld <b> </em> <= -> &&
"""


def words(text, **options):
    return tokenize(text, **options).tokens.labels["word"].tolist()


@pytest.mark.parametrize("line", SENTENCES.strip().splitlines())
def test_sentences(line):
    text = line.replace(" | ", " ")
    batch = tokenize(text)
    starts, ends = batch.tokens.ints["start"], batch.tokens.ints["end"]
    assert " | ".join(text[starts[a] : ends[b - 1]] for a, b in pairwise(batch.sentence_bounds)) == line


@pytest.mark.parametrize("token", TOKENS.split())
def test_technical_tokens_stay_whole(token):
    assert words(f"We use {token} here, not ({token}).") == f"We use {token} here , not ( {token} ) .".split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("25kg, 1.5mg/kg, 10-12km at 9:30pm", "25 kg , 1.5 mg/kg , 10-12 km at 9:30 pm"),
        ("£3.2bn or 16GB", "£ 3.2 bn or 16 GB"),
        ("See Fig.3 on pressure¹² now", "See Fig. 3 on pressure ¹² now"),
        ("An _auditor_ or __two__ came --and left", "An _ auditor _ or __ two __ came -- and left"),
        ("The veg. curry", "The veg. curry"),
        ("Home·About", "Home · About"),
        ("Take vitamin D. Doctors agree.", "Take vitamin D . Doctors agree ."),
        ("1.Open it", "1. Open it"),
        ("pre-\nand post-war", "pre - and post-war"),
        ("one-\n\ntwo", "one - two"),
        ("wait-\nThe end", "wait - The end"),
    ],
)
def test_what_is_split(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize("gap", ["-\n", "-\r\n", "- \n  ", "\xad\n", "‐\n"])
def test_a_word_broken_at_a_line_end_is_one_token(gap):
    assert words(f"The treat{gap}ment failed") == ["The", f"treat{gap}ment", "failed"]


def test_a_profile_brings_its_own_words():
    german = splitter_of({"tokens": {"short_forms": "bzw übers"}})
    assert words("a bzw. b übers. c etc. d", splitter=german) == "a bzw. b übers. c etc . d".split()
    assert words("Dr. Li", splitter=splitter_of({})) == ["Dr", ".", "Li"]
    assert german is splitter_of({"tokens": {"short_forms": "bzw übers"}})
    with pytest.raises(ValueError, match="listed words"):
        splitter_of({"tokens": {"titles": "x" * 99}})


def test_letters_newer_than_python_are_letters():
    assert words("a\U00011f04\U00011f05 \U00010d4a\U00010d4b") == [
        "a\U00011f04\U00011f05",
        "\U00010d4a\U00010d4b",
    ]
