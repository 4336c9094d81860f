"""`mbsp timbl`: TiMBL's command line."""

from functools import cache

import click


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="-f TRAIN [-t TEST] [FLAGS]")
@click.pass_context
def command(context: click.Context, arguments: tuple[str, ...]) -> None:
    """Train and test a memory-based learner with TiMBL's flags and files.

    A value may follow its flag with or without a space, and the flag may then start with +, as in +w IG.
    Features count from 1. For a CSV or TSV file with a header, use mbsp classify.

    \b
    Data:
      -f FILE      train on FILE, or on - for standard input
      -i FILE      load a base saved with -I; give the learner's flags again
      -t FILE      test on FILE; -t @FILE runs a test for each line of flags
      -t leave_one_out    IB1 only; --sloppy keeps the whole file's statistics
      -t cross_validate   IB1 only; -f names a list of files, one for each fold
      -F FORMAT    Columns, C4.5, ARFF, Tabbed, Compact (width -l N),
                   Sparse or Binary (-N N features)
      -T N         the field with the class (the last)
      -P DIR       the folder of the inputs
      -s, -s1, -s0   lines end in an exemplar weight: in both files; in
                   training only; in both, but unused
      --occurrences=train|test|both   lines end in a count

    \b
    Learner:
      -a N         0 IB1 (default), 1 IGTree, 2 TRIBL (-q N), 3 IB2 (-b N),
                   4 TRIBL2
      -m METRICS   O overlap (default), M MVDM, J Jeffrey, S Jensen-Shannon,
                   N numeric, E Euclidean, L Levenshtein, DC Dice, C cosine,
                   D dot product, I ignore; exceptions as in -mM:N3,5-7:I1
      -w N         0 none, 1 gain ratio (default), 2 information gain,
                   3 chi-square, 4 shared variance, 5 standard deviation
      -w FILE[:SECTION]   weights saved by -W, or lines of `feature weight`
      -k N         the nearest distances that vote (1)
      -d DECAY     Z equal votes (default), ID inverse distance,
                   IL inverse linear, ED:a:b exponential
      -L N         under M, J and S, rarer values are compared by overlap (1)
      -B N         bins for weighting numeric features (20)
      +x           an exact match decides alone
      -R SEED      settle ties by lot, not by class frequency
      --Diversify  subtract the least weight from all
      --Treeorder=ORDER, --limit=N   order the features; keep the N heaviest
      --timbl-formulas   use TiMBL's formulas for -mE and -w5

    \b
    Output:
      -o FILE, -O DIR   the output file and its folder
      +v LEVELS    joined with +, and turned off with -v. On each line:
                   db votes, di distance, md matching depth, cf confidence
                   (with -G), n neighbours, k their summary. In the report:
                   as F-score and AUC, cs scores per class, cm confusion matrix,
                   e exact matches, f feature weights, o settings, s scores only
      -G [0|1:f|2] normalise the votes
      --Beam=N, -M N   show the N best votes; list N neighbours a distance
      -W FILE, -n FILE, -I FILE, +%   save the weights, a names file, all
                   instances, or the score
      -p N, -e N   report progress every N lines; estimate the time for N lines
      --clones=N   threads (all cores)

    \b
    Server, with timblserver's line protocol:
      -S PORT      listen on this port; with 0 the system picks one
      -C N         connections at once (10)
      --host=ADDRESS   the address to listen on (127.0.0.1)
    """
    from mbsp.classify.timbl.experiment import Experiment
    from mbsp.classify.timbl.flags import Flags

    @cache  # Each is said once.
    def warn(message: str) -> None:
        click.echo(f"mbsp: warning: {message}", err=True)

    flags = Flags().updated(arguments, warn)
    if "-h" in flags or not arguments:
        click.echo(context.get_help())
    elif "-V" in flags or "--version" in flags:
        from importlib.metadata import version

        click.echo(f"mbsp {version('mbsp')}, following TiMBL 6.5")
    else:
        Experiment(flags, click.echo, warn).run()
