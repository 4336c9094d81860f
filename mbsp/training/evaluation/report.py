"""Scores as tables to read."""

from collections.abc import Iterator

from mbsp.training.evaluation.scores import Scores

LINES = {
    "tag_accuracy": "tag accuracy",
    "known_tag_accuracy": "  known words",
    "unknown_tag_accuracy": "  unknown words",
    "unknown_words": "  share of unknown words",
    "upos_accuracy": "universal tag accuracy",
    "features_accuracy": "feature accuracy",
    "lemma_accuracy": "lemma accuracy",
    "token_f1": "token F1",
    "sentence_f1": "sentence F1",
    "word_f1": "word F1",
    "upos_f1": "universal tag F1",
    "xpos_f1": "own tag F1",
    "features_f1": "feature F1",
    "lemma_f1": "lemma F1",
}
LAYERS = ("chunk", "relation", "function", "attachment", "entity")
MEASURES = ("precision", "recall", "f1")
WIDTH = 26


def report(scores: Scores) -> str:
    lines = [f"{scores['sentences']:,} sentences, {scores['tokens']:,} tokens"]
    if "lessons" in scores:
        lines.append(
            f"With the lessons of {', '.join(scores['lessons'])}: these are not the model's own scores."
        )
    if accuracies := [f"{title:{WIDTH}}{scores[key]:10.2f}" for key, title in LINES.items() if key in scores]:
        lines += ["", *accuracies, *_confusions(scores, "tag")]
    if "tags_compared_as" in scores:
        lines.append("The model's tags were converted to universal tags.")
    for layer in (layer for layer in LAYERS if f"{layer}_f1" in scores):
        types = scores[f"{layer}_types"]
        total = {key: scores[f"{layer}_{key}"] for key in MEASURES}
        total["gold"] = sum(row["gold"] for row in types.values())
        lines += ["", f"{layer:{WIDTH}}" + "".join(f"{key:>10}" for key in (*MEASURES, "gold"))]
        for kind, row in [("all", total), *types.items()]:
            lines.append(
                f"  {kind:{WIDTH - 2}}"
                + "".join(f"{row[key]:10.2f}" for key in MEASURES)
                + f"{row['gold']:10,}"
            )
        lines += _confusions(scores, layer)
    if renamed := scores.get("entity_types_renamed"):
        lines.append(f"The model's {', '.join(f'{old} counts as {new}' for old, new in renamed.items())}.")
    if ignored := scores.get("entity_types_ignored"):
        lines.append(f"Not scored, as the corpus has none: {', '.join(ignored)}.")
    return "\n".join(lines)


def _confusions(scores: Scores, layer: str) -> Iterator[str]:
    if found := scores.get(f"{layer}_confusions"):
        yield f"commonest {layer} confusions (gold -> predicted)"
        for row in found:
            yield f"  {row['gold'] + ' -> ' + row['predicted']:{WIDTH - 2}}{row['count']:10,}"
