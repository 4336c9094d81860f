"""A last adjustment of the relation finder."""

from dataclasses import replace

from mbsp.stages import RelationFinder

CAUTION = 0.5  # in log odds; chosen on the development sets of two treebanks


def cautious(stage: RelationFinder) -> RelationFinder:
    """Lean towards no link in the last trie, which sees only the doubtful pairs.

    The stage agrees with its labeller more often than with people, so it is too ready to link.
    """
    *earlier, last_trie, search = stage.labeler.memories
    bias = last_trie.bias.copy()
    bias[stage.labels.items.index("")] += CAUTION
    return replace(
        stage, labeler=replace(stage.labeler, memories=(*earlier, replace(last_trie, bias=bias), search))
    )
