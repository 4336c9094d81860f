"""From the neighbours that voted on an instance to sentences about them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from mbsp.correct.decision import Decision, Place, Reason
from mbsp.correct.naming import is_said, listed, quoted, were_said
from mbsp.correct.record import Record
from mbsp.correct.wording import WORD_COLUMNS, Wording, is_own_guess
from mbsp.learn.labeling.evidence import ADAPTATION, K_NN, NAMELESS, Match, Neighbor
from mbsp.learn.labeling.features import OUTSIDE_VALUE, RARE_VALUE, Feature

LEAST_WEIGHT = 0.05
FEW = 0.05  # A share below this is given as a count.
MOST_DIFFERENCES = 2  # that are named, besides the words
GUESSES_OF_OTHERS = ("guess", "label")


def reasons_for(record: Record, row: int, decision: Decision) -> list[Reason]:
    """The strongest first. A vote that only repeats an earlier guess is left to that guess's own reasons."""
    rival = next(iter(decision.alternatives), decision.label)
    reasons: dict[str, Reason] = {}
    searches: dict[str, list[Neighbor]] = {}
    for neighbor in decision.neighbors:
        weight = decision.lead(neighbor)
        if neighbor.found_by.endswith(K_NN):
            searches.setdefault(neighbor.found_by, []).append(neighbor)
        elif abs(weight) >= LEAST_WEIGHT and _is_counted(neighbor) and not _repeats_guess(neighbor):
            label = decision.label if weight > 0 else rival
            if label not in neighbor.counts:  # It only takes back some of what other votes say twice.
                continue
            text = _counted(record, row, neighbor, label)
            weight += reasons[text].weight if text in reasons else 0
            reasons[text] = Reason(text, weight, tuple(_traced(record, row, neighbor)))
    for found in searches.values():
        reason = _nearest(record, row, found, decision, rival)
        reasons[reason.text] = reason
    strong = (reason for reason in reasons.values() if abs(reason.weight) >= LEAST_WEIGHT)
    return sorted(strong, key=lambda reason: -abs(reason.weight))


def _wording(record: Record, row: int) -> Wording:
    return Wording(record.stage.layer, record.is_pair, partial(record.words, row))


def _is_counted(neighbor: Neighbor) -> bool:
    """Whether it stands for a trie's instances, and not for the prior, a lesson or a list."""
    return bool(neighbor.counts and neighbor.features) and neighbor.found_by.endswith("trie")


def _repeats_guess(neighbor: Neighbor) -> bool:
    """A trie's node votes for what its last feature adds."""
    return is_own_guess(Feature.parse(neighbor.features[-1].name))


def _were(count: int, amount: str, label: str, layer: str) -> str:
    return f"one was {is_said(label, layer)}" if count == 1 else f"{amount} {were_said(label, layer)}"


def _memory(neighbor: Neighbor) -> str:
    return "newly learned" if neighbor.found_by.startswith(ADAPTATION) else "remembered"


def _counted(record: Record, row: int, neighbor: Neighbor, label: str) -> str:
    total, count = sum(neighbor.counts.values()), neighbor.counts.get(label, 0)
    population = _wording(record, row).population(neighbor.features, _memory(neighbor))
    if total == 1:
        return f"Of {population} there is just one, and it was {is_said(label, record.stage.layer)}."
    share, remark = count / total, ""
    if count == total:  # Among very many, a few others may have been too rare to be kept.
        amount = "all" if total < 100 else "nearly all"
    else:
        amount = f"{count:,}" if total < 100 or share < FEW else f"{min(share, 0.99):.0%}"
    if 0 < share < 0.5:
        remark = ", which keeps that possible" if share < FEW else ", which is more than usual"
    return f"Of {total:,} {population}, {_were(count, amount, label, record.stage.layer)}{remark}."


def _traced(record: Record, row: int, neighbor: Neighbor) -> Iterator[str]:
    """For each guess about another instance that a neighbour relies on, the best reason for that guess."""
    for match in neighbor.features:
        feature = Feature.parse(match.name)
        other = _guessed_row(record, row, feature)
        if other is None or match.value == OUTSIDE_VALUE:
            continue
        grounds = [
            found
            for found in record.neighbors(other)
            if _is_counted(found) and not any(_is_guess(record, each) for each in found.features)
        ]
        ground = max(grounds, key=lambda found: found.votes.get(match.value, 0), default=None)
        if ground and ground.votes.get(match.value, 0) > 0:
            reason = _counted(record, other, ground, match.value)
            seems = f"{quoted(record.words(other))} seemed to be {is_said(match.value, record.stage.layer)}"
            yield f"{seems}: {reason[0].lower()}{reason[1:]}"


def _is_guess(record: Record, match: Match) -> bool:
    column = Feature.parse(match.name).column
    return column not in record.frame.own and column not in record.frame.columns


def _guessed_row(record: Record, row: int, feature: Feature) -> int | None:
    """The other instance whose guess a feature reads."""
    if feature.column in GUESSES_OF_OTHERS and feature.offset:
        return record.row_near(row, feature.offset)
    if feature.column not in ("rival_guess", "mate_guess", "opposite_guess"):
        return None
    heads, focuses = record.frame.anchors["head"], record.frame.anchors[""]
    same_side = (focuses > heads) == (focuses[row] > heads[row])
    group = focuses == focuses[row]
    if feature.column != "rival_guess":
        group = (heads == heads[row]) & (same_side if feature.column == "mate_guess" else ~same_side)
    linked = [other for other in group.nonzero()[0].tolist() if other != row and record.labels[other]]
    return max(linked, key=record.guesses.confidence.__getitem__, default=None)


def _nearest(record: Record, row: int, found: Sequence[Neighbor], decision: Decision, rival: str) -> Reason:
    """A whole search is one reason, shown by the nearest neighbour on the side that it takes."""
    weight, layer = sum(map(decision.lead, found)), record.stage.layer
    label = decision.label if weight >= 0 else rival
    counts = sum((Counter(neighbor.counts) for neighbor in found), Counter[str]())
    shown = min(found, key=lambda neighbor: (label not in neighbor.counts, neighbor.distance))
    wording = _wording(record, row)
    total, similar = counts.total(), f"most similar {_memory(shown)}"
    text = f"Of the {total:,} {similar} cases, {_were(counts[label], f'{counts[label]:,}', label, layer)}."
    if total == 1:
        text = f"The {similar} case was {is_said(next(iter(counts)), layer)}."
    words = _words_of(record, row, shown.features)
    window = tuple(_place(record, row, wording, feature, match) for feature, match in words)
    drawn = {(feature.anchor, feature.offset) for feature, _ in words}
    differences = [
        f"{wording.place(feature)} {_difference(wording, feature, match.value)}"
        for match in shown.features
        for feature in [Feature.parse(match.name)]
        if not match.matches and not is_own_guess(feature) and (feature.anchor, feature.offset) not in drawn
        if feature.column not in record.frame.own and (feature.offset or not _is_guess(record, match))
    ][:MOST_DIFFERENCES]
    because = (f"There, unlike here, {listed(differences)}.",) if differences else ()
    return Reason(f"{text} The nearest of those:" if window and total > 1 else text, weight, because, window)


def _words_of(record: Record, row: int, matches: Sequence[Match]) -> list[tuple[Feature, Match]]:
    """The features that are whole words, one for each place, in the order of the text."""
    words: dict[tuple[str, int], tuple[Feature, Match]] = {}
    for match in matches:
        feature = Feature.parse(match.name)
        if feature.column in WORD_COLUMNS and not feature.labels and set(feature.spelling) <= {"lower"}:
            words.setdefault((feature.anchor, feature.offset), (feature, match))
    return [words[key] for key in sorted(words, key=lambda key: record.frame.anchors[key[0]][row] + key[1])]


def _place(record: Record, row: int, wording: Wording, feature: Feature, match: Match) -> Place:
    edge = "(start)" if feature.offset < 0 else "(end)"
    here = record.frame.value(row, feature).replace(OUTSIDE_VALUE, edge)
    is_rare = match.value == RARE_VALUE or match.value in NAMELESS
    there = "(a rare word)" if is_rare else match.value.replace(OUTSIDE_VALUE, edge)
    return Place(wording.place(feature), here, there, not match.matches)


def _difference(wording: Wording, feature: Feature, value: str) -> str:
    if value == OUTSIDE_VALUE:
        return "lay beyond the sentence"
    if feature.column in ("tag", "pos", "symbol") and not wording.is_pair or feature.column == "symbol":
        return f"was {is_said(value, feature.column)}"
    if feature.column == "voice":
        return f"was {value}"
    return f"was one {wording.detail(feature, value)}"
