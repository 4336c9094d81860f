"""Answers to questions from your own files, after Buchholz's Shapaqa."""

from mbsp.apps.ask.answers import Answer, Reply
from mbsp.apps.ask.index import Index
from mbsp.apps.ask.matching import Step
from mbsp.apps.ask.question import Question
from mbsp.apps.ask.store import Source

__all__ = ["Answer", "Index", "Question", "Reply", "Source", "Step"]
