"""Shorter English sentences and subtitles, by paraphrase and deletion."""

from mbsp.apps.compress.compressor import Compression, Compressor
from mbsp.apps.compress.paraphrases import read_paraphrases
from mbsp.apps.compress.subtitle_files import Cue, format_srt, format_vtt, parse_srt, parse_vtt
from mbsp.apps.compress.subtitles import compress_subtitles

__all__ = [
    "Compression",
    "Compressor",
    "Cue",
    "compress_subtitles",
    "format_srt",
    "format_vtt",
    "parse_srt",
    "parse_vtt",
    "read_paraphrases",
]
