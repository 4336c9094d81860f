"""`mbsp timbl`: TiMBL's command line."""

from functools import cache

import click


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="-f TRAIN [-t TEST] [FLAGS]")
@click.pass_context
def command(context: click.Context, arguments: tuple[str, ...]) -> None:
    """Train and test a memory-based learner with TiMBL's flags and files.

    \b
    Data:
      -f FILE     train on FILE            -i FILE   load a base saved with -I
      -t FILE     test on FILE; or leave_one_out, cross_validate, @LIST
      -F FORMAT   Columns, C4.5, ARFF, Tabbed, Compact (-l N), Sparse, Binary (-N N)
      -T N        the field with the class -P DIR    the folder of the inputs
      -s, -s0, -s1   exemplar weights      --occurrences=train|test|both

    \b
    Learner:
      -a N        0 IB1, 1 IGTree, 2 TRIBL (-q N), 3 IB2 (-b N), 4 TRIBL2
      -m METRICS  O M J S N E L DC C D I, with exceptions as in -mM:N3,5-7:I1
      -w N        0 none, 1 gain ratio, 2 information gain, 3 chi-square,
                  4 shared variance, 5 standard deviation; or FILE[:SECTION]
      -k N        nearest distances        -d DECAY  Z, ID, IL, ED:a:b
      -L N        MVDM threshold           -B N      bins for numeric features
      +x          exact matches decide     -R SEED   settle ties by lot
      --Diversify  --Treeorder=ORDER  --limit=N  --sloppy  --timbl-formulas

    \b
    Output:
      -o FILE     the output file          -O DIR    its folder
      +v LEVELS   db di md cf n k (per line), as cs cm e f o s; join with +
      -G [N]      normalise votes          --Beam=N  show only the best votes
      -W FILE     save the weights         -n FILE   save a names file
      -I FILE     save all instances       +%        save the score
      --clones=N  threads (all cores)      -p N      report progress every N lines

    \b
    Server, with timblserver's line protocol:
      -S PORT     listen on this port      -C N      connections at once (10)
      --host=ADDRESS   the address to listen on (127.0.0.1)

    For a CSV or TSV file with a header, use mbsp classify.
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
