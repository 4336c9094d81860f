from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._framing import Framer

class LinkFramer(Framer):
    """Writes the chunks' `governor`, and their `link` with its confidence.

    Beside what any pair has, its windows may read these, and the first three also as `head_opener` ...:
    opener    the word or the kind of unit before a phrase or clause
    marker    the subordinator, relative pronoun or preposition that opens a clause
    role      a phrase's relation to its verb, or the arguments that a verb has
    tie       what the two units have in common
    expected  the link that word order alone suggests
    """

    def __init__(self, block: Block) -> None: ...
