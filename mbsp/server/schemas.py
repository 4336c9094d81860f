"""The bodies of requests and responses. Responses are written without these; they describe the API."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from mbsp.formats import FORMATS

MOST_TEXTS = 10_000
MOST_EXPLAINED = 2_000  # characters, unless one word is asked about

FormatName: Any = Literal[("json", *FORMATS)]
_EXAMPLE = "The woman will give Mary a book."


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TextRequest(_Request):
    text: str = Field(description="The text itself. Offsets count its code points.", examples=[_EXAMPLE])


class _Tokenized(_Request):
    tokenized: bool = Field(
        False, description="The text has one sentence a line, with spaces between tokens."
    )


class ParseRequest(_Tokenized, TextRequest):
    format: FormatName = Field("json", description="Any but json gives what `mbsp parse --format` writes.")


class ParseManyRequest(_Tokenized):
    texts: list[str] = Field(
        max_length=MOST_TEXTS,
        fail_fast=True,
        description=f"Up to {MOST_TEXTS:,} texts.",
        examples=[["Cats sleep.", "Dogs bark."]],
    )


class ExplainRequest(_Tokenized, TextRequest):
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
    sentences: list[Sentence]


class Parses(BaseModel):
    documents: list[Parse] = Field(description="One for each text, in order.")


class Decision(BaseModel):
    """One label, and the stored instances behind it."""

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


class Explanation(BaseModel):
    decisions: list[Decision]


class FoundField(BaseModel):
    label: str
    start: int
    end: int
    text: str
    confidence: float


class Extraction(BaseModel):
    spans: list[FoundField]


class Status(BaseModel):
    version: str
    stages: list[str]
    extracts: bool = Field(description="Whether the server was started with --extractor.")


class Problem(BaseModel):
    detail: str = Field(description="The cause, and what to do.")
