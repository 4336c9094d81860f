"""Recognise the saved models of TiMBL and MBT, to say what to do with them."""

import re

ADVICE = {
    rb"# Status: ": "It is an instance base saved by TiMBL. Save it again from its training file, with "
    "mbsp timbl -f TRAIN -I FILE.",
    rb"e \S+\r?\nl ": "It is a settings file of MBT. Train a tagger on the same corpus, with "
    "mbsp train CORPUS -o MODEL.",
}


def advice_for(start: bytes) -> str:
    """What to add to "this is not an mbsp model file." for a file that starts so; often nothing."""
    return next((f" {advice}" for pattern, advice in ADVICE.items() if re.match(pattern, start)), "")
