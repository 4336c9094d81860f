"""The bodies of requests and responses. Responses are written without these; they describe the API."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from mbsp.formats import FORMATS

MOST_TEXTS = 10_000
MOST_EXPLAINED = 2_000  # characters, unless one word is asked about
MOST_LESSONS = 200
MOST_LESSON_WORDS = 10_000
MOST_LESSON_LABELS = 200
LONGEST_PATTERN = 500  # characters, also of a filter
MOST_FIELDS = 100

FormatName: Any = Literal[("json", *FORMATS)]
ListFormat = Literal["json", "jsonl", "csv", "table"]
_EXAMPLE = "The woman will give Mary a book."


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, body: Any) -> Any:
        """Each unknown field would get an error of its own."""
        if isinstance(body, dict) and len(body) > MOST_FIELDS:
            raise ValueError("it has too many fields")
        return body


class TextRequest(_Request):
    """One text."""

    text: str = Field(description="The text itself. Offsets count its code points.", examples=[_EXAMPLE])


class Parsed(_Request):
    """How a request's text is to be parsed."""

    tokenized: bool = Field(
        False, description="The text has one sentence a line, with spaces between tokens."
    )
    lessons: list[dict[str, Any]] = Field(
        [],
        max_length=MOST_LESSONS,
        fail_fast=True,
        description=f"Up to {MOST_LESSONS} lines of a lessons file, which apply to this request alone.",
    )


class ParseRequest(Parsed, TextRequest):
    """A text to parse."""

    format: FormatName = Field("json", description="Any but json gives what `mbsp parse --format` writes.")


class ParseManyRequest(Parsed):
    """Texts to parse, each by itself."""

    texts: list[str] = Field(
        max_length=MOST_TEXTS,
        fail_fast=True,
        description=f"Up to {MOST_TEXTS:,} texts.",
        examples=[["Cats sleep.", "Dogs bark."]],
    )


def _filter(description: str) -> Any:
    return Field(None, max_length=LONGEST_PATTERN, description=description)


class FactsRequest(Parsed, TextRequest):
    """A text, and what its facts must have to be listed."""

    subject: str | None = _filter("Only facts whose subject has this type or word, such as ORG or bank.")
    predicate: str | None = _filter("Only facts with this verb, such as buy|acquire.")
    object: str | None = _filter("Only facts whose object has this type or word.")
    status: str | None = _filter("Only facts that are asserted, negated, possible or reported.")
    min_confidence: float = Field(0, ge=0, le=1, description="From 0 to 1.")
    format: ListFormat = Field("json", description="Any but json gives what `mbsp facts --format` writes.")


class SearchRequest(Parsed, TextRequest):
    """A text, and a pattern to find in it."""

    pattern: str = Field(
        max_length=LONGEST_PATTERN,
        description="As for `mbsp search`, but without word lists.",
        examples=["VP/give {NP} {NP}"],
    )
    format: ListFormat = Field("json", description="Any but json gives what `mbsp search --format` writes.")


class ExplainRequest(Parsed, TextRequest):
    """A text, and the word to explain."""

    at: int | None = Field(
        None,
        ge=0,
        lt=2**31,
        description=f"An offset in the word to explain. Needed for over {MOST_EXPLAINED:,} characters.",
        examples=[4],
    )


class Sentence(BaseModel):
    """One line of `mbsp parse --format jsonl`."""

    tokens: list[dict[str, Any]] = Field(
        description="text, start, end, lemma, tag, chunk, entity, confidence"
    )
    chunks: list[dict[str, Any]] = Field(description="type, start, end, head, pnp, anchor, ...")
    relations: list[dict[str, Any]] = Field(description="type, and verb and argument, which index chunks")
    entities: list[dict[str, Any]] = Field(description="type, start, end, confidence")
    triples: list[dict[str, Any]] = Field(description="subject, verb, object, negated, passive, ...")


class Parse(BaseModel):
    """The sentences of a text."""

    sentences: list[Sentence]


class Parses(BaseModel):
    """The parses of many texts."""

    documents: list[Parse] = Field(description="One for each text, in order.")


class Facts(BaseModel):
    """The facts of a text."""

    facts: list[dict[str, Any]] = Field(
        description="subject, predicate, object, extras, status, negated, source, confidence, sentence, ..."
    )


class Matches(BaseModel):
    """The matches in a text."""

    matches: list[dict[str, Any]] = Field(description="start, end, text, groups, sentence")


class Decision(BaseModel):
    """One label, and the reasons for it."""

    stage: str
    focus: str
    start: int
    end: int
    head: str | None = Field(description="Of a link: the verb or anchor.")
    label: str
    confidence: float
    alternatives: dict[str, float] = Field(description="The probabilities of the likeliest other labels.")
    neighbors: list[dict[str, Any]] = Field(description="features, distance, counts, votes, source, pass")
    prior: dict[str, float] = Field(description="The votes that any instance gets.")
    summary: str = Field(description="The decision in one sentence.")
    decided_by: str = Field(description="examples, lesson, term list, adaptation, earlier name, rules, ...")
    notes: list[str] = Field(description="Sentences about what overruled the examples.")
    reasons: list[dict[str, Any]] = Field(description="text, weight (negative if against), because, window")


class Explanation(BaseModel):
    """The decisions about a word or a text."""

    decisions: list[Decision]


class FoundField(BaseModel):
    """One span that an extractor found."""

    label: str
    start: int
    end: int
    text: str
    confidence: float


class Extraction(BaseModel):
    """The spans of a text."""

    spans: list[FoundField]


class Status(BaseModel):
    """What a server runs."""

    version: str
    stages: list[str]
    extracts: bool = Field(description="Whether the server was started with --extractor.")


class Labels(BaseModel):
    """The model's labels, each with its plain name, which is empty if there is none."""

    tag: dict[str, str] = Field(description="The part-of-speech tags, with their plain names.")
    entity: dict[str, str] = Field(description="The types of entities, with their plain names.")


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str = Field(description="The cause, and what to do.")
