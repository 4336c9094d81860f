"""Shorter sentences and subtitles, by paraphrase and deletion."""

from mbsp.apps.compress.compressor import Compression, Compressor
from mbsp.apps.compress.paraphrases import read_paraphrases
from mbsp.apps.compress.subtitles import Cue, compress_subtitles, format_srt, parse_srt

__all__ = [
    "Compression",
    "Compressor",
    "Cue",
    "compress_subtitles",
    "format_srt",
    "parse_srt",
    "read_paraphrases",
]
