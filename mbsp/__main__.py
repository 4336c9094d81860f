"""`python -m mbsp` is the `mbsp` command."""

from mbsp.cli import main

if __name__ == "__main__":
    main(prog_name="mbsp")
